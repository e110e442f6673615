import { applicationSet } from '../../../api/application-set.ts';
import type { Finding } from '../../../report/finding.ts';
import type { GapCause } from '../../../report/fleet-report.ts';
import { LimitExceeded, limitFinding } from '../../../source/budget.ts';
import { findingIn, type Manifest, type Reading, sourceOf } from '../../../source/document.ts';
import { parseValue, problemFinding } from '../../../source/parse-manifest.ts';
import { applicationFrom } from './application.ts';
import { type GeneratorInputs, NotGenerated, type SetContext } from './context.ts';
import { checkCount, generate, kindsOf } from './generators.ts';

export interface ExpandedSet extends Reading<Manifest> {
  /** Set if some of its Applications are missing. The first finding then says why. */
  readonly cause?: GapCause;
}

function duplicate(application: Manifest): NotGenerated {
  const { source, related } = application.locate(['metadata', 'name']);
  return new NotGenerated({
    rule: 'input.invalid',
    message: `The ApplicationSet gives two Applications the name ${application.value.metadata.name}, so Argo CD makes neither.`,
    remedy: 'Put a parameter that tells them apart into the name.',
    source,
    related,
  });
}

/** Goes on after a failure, so that one run shows them all. */
async function applicationsOf(context: SetContext, failures: NotGenerated[]): Promise<Manifest[]> {
  const applications = new Map<string | undefined, Manifest>();
  const attempt = async (work: () => void | Promise<void>): Promise<void> => {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof NotGenerated)) throw error;
      failures.push(error);
    }
  };
  for (const [index, generator] of context.spec.generators.entries()) {
    const at = ['spec', 'generators', index];
    await attempt(async () => {
      for (const kind of kindsOf(generator, at, context)) {
        for (const parameters of await generate(generator, kind, at, context)) {
          await attempt(() => {
            const application = applicationFrom(parameters, [...at, kind], context);
            if (applications.has(application.value.metadata.name)) throw duplicate(application);
            checkCount(applications.set(application.value.metadata.name, application).size);
          });
        }
      }
    });
  }
  return [...applications.values()];
}

/** A fault of the template shows for every set of parameters. */
function distinct(findings: readonly Finding[]): Finding[] {
  const keyOf = ({ message, source, field }: Finding): string => JSON.stringify([message, source?.file, field]);
  return [...new Map(findings.toReversed().map((it) => [keyOf(it), it])).values()].reverse();
}

/** The Applications that Argo CD's controller makes of a set, placed at the lines of its template. */
export async function expandApplicationSet(set: Manifest, inputs: GeneratorInputs): Promise<ExpandedSet> {
  const { value, problems } = parseValue(applicationSet(), set.value);
  if (!value)
    return {
      documents: [],
      findings: problems.map((it) => problemFinding(set, it, 'input.invalid')),
      cause: 'definition',
    };
  const context: SetContext = { ...inputs, set, spec: value.spec, notices: [] };
  const failures: NotGenerated[] = [];
  let documents: Manifest[];
  try {
    documents = await applicationsOf(context, failures);
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    return { documents: [], findings: [limitFinding(error.message, sourceOf(set))], cause: 'definition' };
  }
  if (documents.length + failures.length === 0) {
    const message = `The generators of ${set.value.metadata.name} give no parameters, so it makes no Applications.`;
    const remedy = 'If it should make some, check their paths and selectors.';
    context.notices.push(findingIn(set, ['spec', 'generators'], { rule: 'input.skipped', message, remedy }));
  }
  const findings = distinct([...failures.map(({ finding }) => finding), ...context.notices]);
  return { documents, findings, ...(failures[0] && { cause: failures[0].gap }) };
}
