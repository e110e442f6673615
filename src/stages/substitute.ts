import { hasVariables } from '../app/input.ts';
import type { Budget } from '../source/budget.ts';
import type { Manifest, Reading } from '../source/document.ts';
import { identify } from '../source/identify.ts';
import { keepText } from '../source/keep-text.ts';
import type { Variables } from '../source/substitution/index.ts';

/** Fills in the variables. Only then can it be told which documents are Kubernetes objects. */
export async function substitute(
  built: Reading,
  variables: Variables | undefined,
  budget: Budget,
): Promise<Reading<Manifest>> {
  // A number that Flux makes of a variable stays one, even where Kubernetes demands text.
  const isFluxs = variables?.byFlux !== undefined;
  const written = isFluxs ? built.documents.map(keepText) : built.documents;
  const filled = hasVariables(variables)
    ? (await import('../source/substitution/index.ts')).substitute(written, variables, budget)
    : { documents: written, findings: [] };
  const { documents, findings } = identify(filled.documents, isFluxs);
  return { documents, findings: [...built.findings, ...filled.findings, ...findings] };
}
