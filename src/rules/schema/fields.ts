import type { KubeObject } from '../../kube/object.ts';
import { checkObject } from '../../kube/schema/check.ts';
import type { KindChecks } from '../../kube/validation/checks.ts';
import type { Finding } from '../../report/finding.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import type { AppRule } from '../rule.ts';
import { uncheckedByNamespace } from '../unchecked.ts';
import { anyDefinitionOf } from './definitions.ts';
import { type Refusal, refusalsOf } from './doubts.ts';
import { listKinds, missingDefinition } from './kinds.ts';
import { wordProblem } from './wording.ts';

const STEPS_PER_BUDGET_STEP = 4;
const STEPS_PER_FINDING = 200;

function findingOf({ problem, doubt }: Refusal, resource: Resource): Finding {
  const { message, remedy } = wordProblem(problem, resource);
  return findingAt(resource, problem.path, {
    rule: 'output.schema',
    message: doubt ? `${message} ${doubt.note}` : message,
    remedy,
    volatile: true,
    ...(doubt && { circumstance: doubt.circumstance }),
  });
}

export function schemaFields(checks: KindChecks): AppRule {
  return {
    scope: 'app',
    reads: (apps) => apps.flatMap((app) => app.resources.flatMap(({ object }) => missingDefinition(object, app))),
    guards: () => ['output.schema'],
    *check(app, { state }) {
      const context = { checks, crdOf: (object: KubeObject) => anyDefinitionOf(object, app, state) };
      const unchecked: KubeObject[] = [];
      for (const resource of app.resources) {
        const checked = checkObject(resource.object, context);
        const { schema, problems, steps = 0 } = checked;
        app.budget.spend('steps', steps / STEPS_PER_BUDGET_STEP + problems.length * STEPS_PER_FINDING);
        if (schema === 'none') unchecked.push(resource.object);
        for (const refusal of refusalsOf(resource.object, checked, app, state)) yield findingOf(refusal, resource);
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
