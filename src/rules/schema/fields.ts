import type { JsonObject, Path } from '../../kube/json.ts';
import { CONFIG_MAP, SECRET } from '../../kube/kinds.ts';
import { isKind, type KubeObject } from '../../kube/object.ts';
import { checkObject } from '../../kube/schema/check.ts';
import { pathsRead, quietly, recording } from '../../kube/unknown-reads.ts';
import type { KindChecks } from '../../kube/validation/checks.ts';
import type { Finding, NotChecked } from '../../report/finding.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import type { App, AppRule } from '../rule.ts';
import { uncheckedByNamespace } from '../unchecked.ts';
import { uncheckedValues } from '../unknown.ts';
import { anyDefinitionOf } from './definitions.ts';
import { type Refusal, refusalsOf } from './doubts.ts';
import { listKinds, missingDefinition } from './kinds.ts';
import { deployedVersionOf } from './predecessor.ts';
import { wordProblem } from './wording.ts';

const STEPS_PER_BUDGET_STEP = 4;
const STEPS_PER_FINDING = 200;

export function findingOf({ problem, doubt }: Refusal, resource: Resource): Finding {
  const { message, remedy } = wordProblem(problem, resource);
  return findingAt(resource, problem.path, {
    rule: 'output.schema',
    message: doubt ? `${message} ${doubt.note}` : message,
    remedy,
    volatile: true,
    ...(doubt && { circumstance: doubt.circumstance }),
  });
}

/** Any text will do as the content of a ConfigMap or a Secret. */
function unknownFields(object: KubeObject, paths: readonly Path[], app: App): NotChecked[] {
  const holdsContent = isKind(object, SECRET) || isKind(object, CONFIG_MAP);
  const fields = paths.filter(([field]) => !holdsContent || (field !== 'data' && field !== 'stringData'));
  return fields.length > 0 ? uncheckedValues(app, () => ['output.schema'], object, fields) : [];
}

export function schemaFields(checks: KindChecks): AppRule {
  return {
    scope: 'app',
    reads: (apps) => apps.flatMap((app) => app.resources.flatMap(({ object }) => missingDefinition(object, app))),
    guards: () => ['output.schema'],
    *check(app, { state }) {
      const crdOf = (object: KubeObject): KubeObject | undefined => anyDefinitionOf(object, app, state);
      const unchecked: KubeObject[] = [];
      for (const resource of app.resources.filter(({ refused }) => !refused)) {
        const context = { checks, crdOf, old: (crd: JsonObject) => deployedVersionOf(resource, crd, app, state) };
        // It goes field by field, and itself leaves out the problems of those that are unknown.
        const { value: checked, reads } = recording(() => checkObject(resource.object, context));
        for (const [object, paths] of pathsRead(reads)) yield* unknownFields(object, paths, app);
        const { schema, problems, steps = 0 } = checked;
        // An unknown field is compared with each known one, of which a CRD may have thousands.
        const wording = problems.reduce(
          (sum, { candidates = [] }) => sum + STEPS_PER_FINDING + 4 * candidates.length,
          0,
        );
        app.budget.spend('steps', steps / STEPS_PER_BUDGET_STEP + wording);
        if (schema === 'none') unchecked.push(resource.object);
        yield* quietly(() => refusalsOf(resource, checked, app, state).map((it) => findingOf(it, resource)));
      }
      yield* uncheckedByNamespace(
        app,
        'output.schema',
        unchecked,
        (objects) => `No CRD for ${listKinds(objects)} is in policy or state.`,
      );
    },
  };
}
