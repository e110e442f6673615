import { isObject, type Json, stringAt } from '../../kube/json.ts';
import { isSopsEncrypted } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import { type Budget, LimitExceeded, limitFinding } from '../budget.ts';
import { type Document, type Reading, sourceOf } from '../document.ts';
import { Substitution } from './document.ts';
import { derivedSecretsOf } from './secrets.ts';
import type { VariableScope } from './template.ts';
import { isVariableName, NAME_RULE, usableValues, type Variables } from './variables.ts';

export type { Variables } from './variables.ts';

const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';

/** Data is never emitted, so what looks like a placeholder in it does not matter. */
function takesVariables(value: Json, { byFlux }: Variables): boolean {
  // Flux substitutes after it has decrypted, and a change before that would break the signature.
  if (!isObject(value) || value.kind === undefined || (isSopsEncrypted(value) && !byFlux)) return false;
  return ['labels', 'annotations'].every((field) => stringAt(value, 'metadata', field, SWITCH) !== 'disabled');
}

function badName(name: string): Finding {
  return {
    rule: 'input.variable',
    message: `${quoteValue(name)} cannot name a variable.`,
    remedy: `Rename or remove it, even if it is unused. ${NAME_RULE}`,
  };
}

/**
 * Runs on flattened documents, data included, before `keepText` asks `locate` for the text of a scalar.
 * A document with a fault is left out, so that its unfilled fields cause no further findings.
 */
export function substitute(documents: readonly Document[], variables: Variables, budget: Budget): Reading {
  const { incomplete = false, byFlux } = variables;
  const unknown = new Set(variables.unknown);
  const scope: VariableScope = {
    values: usableValues(variables),
    secretNames: new Set(variables.secret),
    ...((incomplete || unknown.size > 0) && { mayBeSet: (name) => incomplete || unknown.has(name) }),
    spend: (characters) => budget.spend('bytes', characters),
  };
  const secrets = derivedSecretsOf(variables);
  const findings = [...scope.values.keys(), ...unknown].filter((name) => !isVariableName(name)).map(badName);
  const filled: Document[] = [];
  for (const document of documents) {
    const substitution = new Substitution(document, scope, byFlux && budget);
    try {
      const result = takesVariables(document.value, variables) ? substitution.run() : document;
      if (substitution.findings.length === 0) filled.push(result);
    } catch (error) {
      if (!(error instanceof LimitExceeded)) throw error;
      return { documents: [], findings: [...findings, limitFinding(error.message, sourceOf(document))] };
    }
    findings.push(...substitution.findings, ...substitution.warnings);
    for (const secret of substitution.secrets) secrets.add(secret);
  }
  return { documents: filled, findings };
}
