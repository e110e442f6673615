import { ARGO_CD } from '../../host/argocd.ts';
import type { Json } from '../../kube/json.ts';
import { documentWithoutLines } from '../../source/document.ts';
import { appFromCommandLine } from '../command-line.ts';
import type { AppInput } from '../input.ts';
import { checkoutOf } from './checkout.ts';
import { destinationFrom, type Environment } from './destination.ts';
import { appSettingsFrom } from './parameters.ts';

const BUILD_VARIABLE = /^(?:ARGOCD_APP_(?!PARAMETERS$)|KUBE_(?:VERSION|API_VERSIONS)$)/;

function parsedJson(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** `ARGOCD_ENV_*` and `PARAM_*` are never read: they are the names that an app can set. */
export function appFromEnvironment(cwd: string, env: Environment): AppInput {
  // Before 3.0 an empty variable was left out, so the two mean the same.
  const variable = (name: string): string | undefined => env[name] || undefined;
  const { root, path } = checkoutOf(cwd, variable('ARGOCD_APP_SOURCE_PATH') ?? '.');
  const { kustomize, ...settings } = appSettingsFrom(
    documentWithoutLines(parsedJson(variable('ARGOCD_APP_PARAMETERS') ?? 'null'), 'plugin.parameters'),
    path,
  );
  const environment = Object.fromEntries(
    Object.entries(env).flatMap(([name, value = '']) => (BUILD_VARIABLE.test(name) ? [[name, value]] : [])),
  );
  return appFromCommandLine({
    ...settings,
    kustomize: kustomize && { ...kustomize, environment },
    root,
    paths: [path],
    name: variable('ARGOCD_APP_NAME'),
    namespace: variable('ARGOCD_APP_NAMESPACE'),
    project: variable('ARGOCD_APP_PROJECT_NAME'),
    destination: destinationFrom(env),
    host: ARGO_CD,
  });
}
