import { hasVariables } from '../app/input.ts';
import type { Budget } from '../source/budget.ts';
import type { Manifest, Reading } from '../source/document.ts';
import { identify } from '../source/identify.ts';
import type { Variables } from '../source/substitution/index.ts';

/** Fills in the variables. Only then can it be told which documents are Kubernetes objects. */
export async function substitute(
  built: Reading,
  variables: Variables | undefined,
  budget: Budget,
): Promise<Reading<Manifest>> {
  const filled = hasVariables(variables)
    ? (await import('../source/substitution/index.ts')).substitute(built.documents, variables, budget)
    : { documents: built.documents, findings: [] };
  const { documents, findings } = identify(filled.documents);
  return { documents, findings: [...built.findings, ...filled.findings, ...findings] };
}
