import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { isObject, type Json, listAt, objectAt, stringAt } from '../kube/json.ts';
import { systemCodeOf, ToolError } from '../report/errors.ts';
import { findProgram } from '../source/program.ts';
import { isUnder, parseAddress } from './address.ts';
import { readYaml } from './read-yaml.ts';

export interface TlsOptions {
  readonly ca?: Buffer;
  readonly cert?: Buffer;
  readonly key?: Buffer;
  readonly rejectUnauthorized?: boolean;
}

/** What `helm repo add` has stored. */
export interface RepositoryLogin {
  readonly authorization?: string;
  /** `--pass-credentials`: it goes to other origins too. */
  readonly everywhere?: boolean;
  readonly tls?: TlsOptions;
}

/** What `helm registry login` or `docker login` has stored. */
export interface RegistryLogin {
  readonly authorization?: string;
  readonly refreshToken?: string;
}

const DOCKER_HUB = /^(?:index\.|registry-1\.)?docker\.io$/;

function helmFile(variable: string, name: string): string {
  const { HELM_CONFIG_HOME, XDG_CONFIG_HOME, APPDATA, HOME = '/' } = process.env;
  const usual = process.platform === 'darwin' ? join(HOME, 'Library/Preferences') : (APPDATA ?? join(HOME, '.config'));
  return process.env[variable] || join(HELM_CONFIG_HOME || join(XDG_CONFIG_HOME || usual, 'helm'), name);
}

function readOperatorFile(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new ToolError(`${file}, a part of Helm's configuration, cannot be read (${systemCodeOf(error)}).`);
  }
}

function readConfiguration(file: string): Json | undefined {
  if (!existsSync(file)) return undefined;
  const bytes = readOperatorFile(file);
  const value = readYaml(bytes);
  if (isObject(value) || bytes.toString().trim() === '') return value;
  throw new ToolError(`${file}, a part of Helm's configuration, is not a map in YAML or JSON.`);
}

function basic(user: string | undefined, password = ''): string | undefined {
  return user ? `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` : undefined;
}

/** Of the repository that is nearest above `url`. */
export function repositoryLogin(url: URL): RepositoryLogin {
  const [entry] = listAt(readConfiguration(helmFile('HELM_REPOSITORY_CONFIG', 'repositories.yaml')), 'repositories')
    .filter((it) => {
      const folder = parseAddress(stringAt(it, 'url') ?? '');
      return folder && isUnder(folder, url);
    })
    .sort((a, b) => (stringAt(b, 'url')?.length ?? 0) - (stringAt(a, 'url')?.length ?? 0));
  if (!entry) return {};
  const [ca, cert, key] = ['caFile', 'certFile', 'keyFile'].map((field) => {
    const file = stringAt(entry, field);
    return file ? readOperatorFile(file) : undefined;
  });
  // `helm repo add` keeps credentials that were typed into the URL.
  const typed = URL.parse(stringAt(entry, 'url') ?? '');
  return {
    authorization:
      basic(stringAt(entry, 'username'), stringAt(entry, 'password')) ??
      basic(decodeURIComponent(typed?.username ?? ''), decodeURIComponent(typed?.password ?? '')),
    everywhere: stringAt(entry, 'pass_credentials_all') === 'true',
    tls: {
      ca,
      cert,
      key,
      ...(stringAt(entry, 'insecure_skip_tls_verify') === 'true' && { rejectUnauthorized: false }),
    },
  };
}

async function askHelper(name: string, server: string, signal: AbortSignal): Promise<RegistryLogin | undefined> {
  const program = findProgram(`docker-credential-${name}`);
  if (!program) return undefined;
  const asking = promisify(execFile)(program, ['get'], { signal, encoding: 'buffer' });
  asking.child.stdin?.on('error', () => {}).end(server);
  // A helper fails when it has nothing for a server, and a public chart needs nothing.
  const answer = await asking.then(({ stdout }) => readYaml(stdout)).catch(() => undefined);
  const [user, secret] = [stringAt(answer, 'Username'), stringAt(answer, 'Secret')];
  if (!secret) return undefined;
  return user === '<token>' ? { refreshToken: secret } : { authorization: basic(user, secret) };
}

async function loginIn(file: string, host: string, signal: AbortSignal): Promise<RegistryLogin | undefined> {
  const configuration = readConfiguration(file);
  const server = DOCKER_HUB.test(host) ? 'https://index.docker.io/v1/' : host;
  const helper = stringAt(configuration, 'credHelpers', server) || stringAt(configuration, 'credsStore');
  const helped = helper && (await askHelper(helper, server, signal));
  if (helped) return helped;
  const [, entry] =
    Object.entries(objectAt(configuration, 'auths') ?? {}).find(([key]) => {
      const named = key.replace(/^https?:\/\/|\/.*/g, '');
      return named === host || (DOCKER_HUB.test(named) && DOCKER_HUB.test(host));
    }) ?? [];
  const auth = stringAt(entry, 'auth');
  const authorization = auth ? `Basic ${auth}` : basic(stringAt(entry, 'username'), stringAt(entry, 'password'));
  const refreshToken = stringAt(entry, 'identitytoken');
  return authorization || refreshToken ? { authorization, refreshToken } : undefined;
}

/** Helm's own file comes before Docker's, as it does for Helm. */
export async function registryLogin(host: string, signal: AbortSignal): Promise<RegistryLogin> {
  const docker = join(process.env.DOCKER_CONFIG || join(process.env.HOME ?? '/', '.docker'), 'config.json');
  const own = await loginIn(helmFile('HELM_REGISTRY_CONFIG', 'registry/config.json'), host, signal);
  return own ?? (await loginIn(docker, host, signal)) ?? {};
}
