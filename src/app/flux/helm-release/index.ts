import { helmReleaseSchema } from '../../../api/helm-release.ts';
import { toJson } from '../../../emit/serialise.ts';
import { isHelmHook } from '../../../host/helm.ts';
import { isSopsEncrypted, refOf } from '../../../kube/object.ts';
import { holdsStandIn } from '../../../kube/unknown.ts';
import { ruleRecord } from '../../../report/catalogue/index.ts';
import type { Finding } from '../../../report/finding.ts';
import { formatLocation } from '../../../report/report.ts';
import type { Manifest, Reading } from '../../../source/document.ts';
import { buildChart } from '../../../source/helm/index.ts';
import { identify } from '../../../source/identify.ts';
import { withoutNulls } from '../../../source/null-members.ts';
import { parseValue } from '../../../source/parse-manifest.ts';
import { chartOf, type ReleaseChart } from './chart.ts';
import { postRender } from './post-render.ts';
import { type Obstacle, type Release, releaseNameOf } from './release.ts';
import { ReleaseValues } from './values.ts';

export interface RenderedRelease extends Reading<Manifest> {
  /** There are then no documents. */
  readonly obstacle?: Obstacle;
  /** The values that came from Secrets. */
  readonly secrets?: readonly string[];
}

const stoppedBy = (obstacle: Obstacle): RenderedRelease => ({ documents: [], findings: [], obstacle });

const isFault = ({ rule }: Finding): boolean => rule === 'output.helm-release' || Boolean(ruleRecord(rule).fixed);

/** What presync lacks, or does not run, is no fault of the release's. */
const isBeyondUs = ({ rule }: Finding): boolean =>
  ['input.unsupported', 'input.limit', 'fleet.not-followed'].includes(rule);

async function template(release: Release, chart: ReleaseChart, values: ReleaseValues): Promise<Reading<Manifest>> {
  const { install, upgrade, test, targetNamespace } = release.spec;
  const helm = {
    chart: chart.chart,
    packaging: chart.packaging,
    values: values.layers,
    overrides: values.inline,
    releaseName: releaseNameOf(release),
    namespace: targetNamespace || release.namespace,
    skipCrds: install.crds ? install.crds === 'Skip' : install.skipCRDs,
    skipTests: !test.enable,
    skipSchemaValidation: install.disableSchemaValidation || upgrade.disableSchemaValidation,
    looksUp: true,
  };
  const built = await buildChart('.', { ...release.context, helm });
  const { documents, findings } = identify(built.documents, true);
  const runs = ({ value }: Manifest): boolean => !(install.disableHooks && upgrade.disableHooks && isHelmHook(value));
  const made = await postRender(documents.filter(runs), release);
  return { ...made, findings: [...built.findings, ...findings, ...made.findings] };
}

/** The output is whole whatever the chart does, so its faults are the release's, and policy may lower them. */
function concluded({ documents, findings }: Reading<Manifest>, { manifest }: Release): RenderedRelease {
  const own = findings.filter((it) => !isBeyondUs(it));
  const reported = own.map((it): Finding => {
    const rule = isFault(it) ? 'output.helm-release' : it.rule;
    return { ...it, rule, object: refOf(manifest.value), volatile: true };
  });
  const lack = findings.find(isBeyondUs);
  if (lack) {
    const reason = `${lack.source ? `${formatLocation(lack.source)}: ` : ''}${lack.message} ${lack.remedy}`;
    return { ...stoppedBy({ cause: 'remote-chart', reason }), findings: reported };
  }
  if (!own.some(isFault)) return { documents, findings: reported };
  return { ...stoppedBy({ cause: 'definition', reason: 'Its chart does not render.' }), findings: reported };
}

/** Flux will fill it in before Helm sees it. */
function holdsVariable({ manifest }: Release, { layers }: ReleaseValues): boolean {
  const text = toJson([manifest.value.spec ?? null, ...layers.map(({ document }) => document.value)]);
  return text.includes('${') || holdsStandIn(text);
}

/** The objects that helm-controller will make of a HelmRelease. */
export async function renderRelease(given: Omit<Release, 'spec'>): Promise<RenderedRelease> {
  const { value } = given.manifest;
  if (isSopsEncrypted(value)) return stoppedBy({ cause: 'values', reason: 'It is encrypted.' });
  const { value: parsed, problems } = parseValue(helmReleaseSchema(), withoutNulls(value));
  if (!parsed) return stoppedBy({ cause: 'definition', reason: problems.map(({ message }) => message).join(' ') });
  if (parsed.spec.kubeConfig) return stoppedBy({ cause: 'definition', reason: 'It installs into another cluster.' });

  const release = { ...given, spec: parsed.spec };
  const values = new ReleaseValues(release);
  const obstacle = await values.read();
  if (obstacle) return stoppedBy(obstacle);
  if (values.findings.some(isFault)) return concluded({ documents: [], findings: values.findings }, release);
  const chart = await chartOf(release);
  if ('cause' in chart) return stoppedBy(chart);
  const made = chart.chart ? await template(release, chart, values) : { documents: [], findings: [] };
  const findings = [...chart.findings, ...made.findings];
  if (findings.some(isFault) && holdsVariable(release, values)) {
    return stoppedBy({
      cause: 'variables',
      reason: 'Its chart does not render without a variable that is not at hand.',
    });
  }
  const rendered = concluded({ ...made, findings }, release);
  return { ...rendered, secrets: values.secrets };
}
