import { formatPath, type Json, valueAt } from '../../kube/json.ts';
import { describeProblem, type SchemaProblem } from '../../kube/schema/problem.ts';
import type { Problem } from '../../report/finding.ts';
import { closestWord } from '../../report/wording.ts';
import { fieldToEdit, type Resource } from '../../source/resource.ts';

const MOST_LISTED = 40;

function remedyForUnknown({ path, candidates = [] }: SchemaProblem): string {
  const meant = closestWord(String(path.at(-1)), candidates);
  if (meant) return `Rename it to ${meant}.`;
  const known =
    candidates.length > 0 && candidates.length <= MOST_LISTED ? ` Fields here: ${candidates.join(', ')}.` : '';
  return `Remove it, or check its indentation.${known}`;
}

function remedyForType(message: string, value: Json | undefined): string | undefined {
  if (message.endsWith('must be a string') && typeof value !== 'object') return 'Put the value in quotes.';
  const isQuoted = typeof value === 'string' && /^(?:-?\d+|true|false)$/.test(value);
  if (isQuoted && /must be (?:an integer|a number|a boolean)$/.test(message)) return 'Remove the quotes.';
  return message.endsWith('must be a list') ? 'Start each item with "- ".' : undefined;
}

function remedyForValue({ path, message, candidates = [] }: SchemaProblem, resource: Resource): string {
  const value = valueAt(resource.object, ...path);
  const meant = typeof value === 'string' ? closestWord(value, candidates) : undefined;
  if (meant) return `Set ${fieldToEdit(resource, path)} to ${meant}.`;
  const isSecretData = resource.object.kind === 'Secret' && path[0] === 'data' && message.endsWith('base64');
  return isSecretData ? 'Encode the value, or move it to stringData.' : `Correct ${fieldToEdit(resource, path)}.`;
}

function remedyFor(problem: SchemaProblem, resource: Resource): string {
  const { type, path, message } = problem;
  if (problem.remedy) return problem.remedy;
  if (type === 'unknown-field') return remedyForUnknown(problem);
  if (type === 'missing-field') return `Set ${fieldToEdit(resource, path)}.`;
  if (type === 'limit') return 'Correct or simplify the CRD.';
  const byType = type === 'wrong-type' ? remedyForType(message, valueAt(resource.object, ...path)) : undefined;
  return byType ?? remedyForValue(problem, resource);
}

export function wordProblem(problem: SchemaProblem, resource: Resource): Omit<Problem, 'rule'> {
  const { kind, apiVersion } = resource.object;
  const message =
    problem.type === 'unknown-field'
      ? `${formatPath(problem.path)} is not a field of ${kind} ${apiVersion}.`
      : `${describeProblem(problem).replace(/^the object/, `This ${kind}`)}.`;
  return { message, remedy: remedyFor(problem, resource) };
}
