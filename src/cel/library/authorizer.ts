import { CelError } from '../trouble.ts';
import type { Functions } from './functions.ts';

const BUILDERS =
  'serviceAccount(string, string)|path(string)|group(string)|resource(string)|subresource(string)|namespace(string)|name(string)|fieldSelector(string)|labelSelector(string)|check(string)';
const ANSWERS = 'allowed(): bool|errored(): bool|reason(): string|error(): string';

/** Declared so that a policy which asks the authorizer compiles. Only the API server can answer. */
export function authorizerFunctions(): Functions {
  const ask = (): never => {
    throw new CelError('it asks the authorizer, which only the API server has', 'unknown');
  };
  const methods = [...BUILDERS.split('|').map((method) => `${method}: Authorizer`), ...ANSWERS.split('|')];
  return Object.fromEntries(methods.map((method) => [`Authorizer.${method}`, ask]));
}
