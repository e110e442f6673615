import { type AppInput, hasVariables } from '../app/input.ts';
import type { Budget } from '../source/budget.ts';
import type { Manifest, Reading } from '../source/document.ts';
import { identify } from '../source/identify.ts';

/** Fills in the variables. Only then can it be told which documents are Kubernetes objects. */
export async function substitute(
  built: Reading,
  { variables, unguarded }: AppInput,
  budget: Budget,
): Promise<Reading<Manifest>> {
  const filled = hasVariables(variables)
    ? (await import('../source/substitution/index.ts')).substitute(built.documents, variables, budget)
    : { documents: built.documents, findings: [] };
  // Without presync a number stays one, even where Kubernetes demands text.
  const { documents, findings } = identify(filled.documents, unguarded || variables?.byFlux !== undefined);
  return { documents, findings: [...built.findings, ...filled.findings, ...findings] };
}
