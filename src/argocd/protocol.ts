// What plugin-generate.sh sends and expects, in shapes that a shell can make and take apart.
import type { Environment } from '../app/argocd/destination.ts';
import type { GenerateAnswer, GenerateRequest } from './generate.ts';

/** YAML cannot hold it unescaped. */
const SEPARATOR = '\x1e';

function variablesNamed(pattern: RegExp, entries: readonly (readonly [string, string | undefined])[]): Environment {
  return Object.fromEntries(entries.filter(([name]) => pattern.test(name)));
}

/** `body` is the output of `env -0`. Where the server has a setting of its own, no caller replaces it. */
export function parseRequest(body: string, own: Environment): GenerateRequest | undefined {
  const sent = body.split('\0').map((entry) => {
    const equals = entry.indexOf('=');
    return [entry.slice(0, equals), entry.slice(equals + 1)] as const;
  });
  const cwd = sent.find(([name]) => name === 'PWD')?.[1];
  if (!cwd?.startsWith('/') || !body.endsWith('\0')) return undefined;
  const env = {
    ...variablesNamed(/^(?:ARGOCD_APP|KUBE|PRESYNC)_/, sent),
    ...variablesNamed(/^(?:PRESYNC_|XDG_CACHE_HOME$)/, Object.entries(own)),
  };
  return { cwd, env };
}

export function formatAnswer({ stdout, stderr, code }: GenerateAnswer): string {
  return [stdout, stderr.replaceAll(SEPARATOR, ' '), code].join(SEPARATOR);
}
