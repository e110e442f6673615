import { isObject, type Json, scalarText, stringAt, valueAt } from '../../kube/json.ts';
import type { Problem } from '../../report/finding.ts';
import { closestWord, listed, quoteValue } from '../../report/wording.ts';
import type { Entry } from '../tree.ts';
import { standInForData } from './losses.ts';
import { KUSTOMIZATION_NAMES } from './names.ts';
import { foldCase, knownFields } from './references.ts';

const BUILD_FIRST = 'or build the folder yourself: kustomize build ... | plugin render -';

function unsupported(message: string, remedy: string): Problem {
  return { rule: 'input.unsupported', message, remedy: `${remedy}, ${BUILD_FIRST}` };
}

export function unusableUrl(): Problem {
  return {
    rule: 'input.unsupported',
    message: 'This address is neither a file on an HTTP server nor a folder in a Git repository.',
    remedy: 'Write it as https://HOST/FILE.yaml or, for a base, https://HOST/REPOSITORY//FOLDER?ref=TAG.',
  };
}

export function externalPlugin(plugin: Json): Problem {
  if (stringAt(plugin, 'kind') === 'HelmChartInflationGenerator') return oldChartField();
  const kind = quoteValue(stringAt(plugin, 'kind') ?? '');
  return unsupported(
    `The kustomize plugin ${kind} is not built in, or runs another program.`,
    "Use kustomize's own generators and transformers",
  );
}

export function transformedPlugins(): Problem {
  const message =
    "A kustomization that supplies plugins' settings may only list resources, so that they can be checked before the build.";
  return unsupported(message, 'Write the final settings in a file');
}

export function kustomizationAsData(file: string): Problem {
  return unsupported(`${file} is both built and read as data.`, 'Give the generator a copy under another name');
}

export function encryptedEnvFile(text: string): Problem {
  return {
    rule: 'input.unsupported',
    message: `${quoteValue(text)} is encrypted with SOPS, and nothing could decrypt its values once they are in a generated object.`,
    remedy: 'Put the values in a Secret manifest, encrypt that with SOPS, and list it under resources.',
  };
}

export function chartsUnderFlux(): Problem {
  const message = 'Flux builds kustomizations without Helm, and fails on helmCharts.';
  return { rule: 'input.invalid', message, remedy: 'Deploy the chart with a HelmRelease.' };
}

export function oldChartField(): Problem {
  return unsupported('presync builds charts only from helmCharts.', 'List the chart there');
}

export function unknownField(key: string): Problem | undefined {
  const known = knownFields();
  if (known.some((field) => foldCase(field) === foldCase(key))) return undefined;
  const meant = closestWord(key, known);
  return {
    rule: 'input.invalid',
    message: `A kustomization has no field ${quoteValue(key)}.`,
    remedy: meant ? `Did you mean ${meant}?` : 'Remove it.',
  };
}

/** Kustomize's own error for this names no line, and prints the document. */
export function notAnObject(value: Json, isFlux: boolean): Problem | undefined {
  if (typeof value === 'string') {
    const standIn = standInForData(Buffer.from(value));
    if (standIn) return standIn;
  }
  const kind = stringAt(value, 'kind');
  const isEmpty = isObject(value) && Object.keys(value).length === 0;
  if (isEmpty || kind?.endsWith('List') || (kind && scalarText(valueAt(value, 'metadata', 'name')))) return undefined;
  if (kind) {
    const message = `This ${quoteValue(kind)} has no name, and kustomize needs one${valueAt(value, 'metadata', 'generateName') ? ' even beside generateName' : ''}.`;
    return { rule: 'input.invalid', message, remedy: 'Set metadata.name.' };
  }
  const elsewhere = isFlux
    ? ' Where a folder has no kustomization, Flux reads every YAML file that .sourceignore does not name.'
    : '';
  return {
    rule: 'input.invalid',
    message: 'This document is no Kubernetes object, as it has no kind, and kustomize fails on it.',
    remedy: `Complete it, or keep the file out of the resources.${elsewhere}`,
  };
}

export function notOneKustomization(folder: string, names: readonly string[]): Problem {
  const message = `The folder ${folder} holds ${names.length === 0 ? 'no kustomization' : `both ${listed(names)}`}.`;
  return { rule: 'input.invalid', message, remedy: `Give it exactly one of ${listed(KUSTOMIZATION_NAMES, 'or')}.` };
}

export function notAMap(file: string): Problem {
  return {
    rule: 'input.invalid',
    message: `${file} is empty or is not a map.`,
    remedy: "List the app's files under resources.",
  };
}

export function unusablePath(text: string, entry: Entry): Problem {
  if (entry.type === 'outside') {
    const remedy =
      'Move it into the repository and name it by a relative path. Locally, pass --root if the root was guessed wrongly.';
    return { rule: 'input.outside-root', message: `${quoteValue(text)} leads outside the root.`, remedy };
  }
  const reason =
    entry.type === 'unreadable' ? entry.reason : entry.type === 'folder' ? 'it is a folder' : 'it does not exist';
  const remedy = 'Correct the path, which starts at the folder of the kustomization, or commit the file.';
  return { rule: 'input.invalid', message: `${quoteValue(text)} cannot be read: ${reason}.`, remedy };
}
