import { isDnsSubdomain, isLabelValue, isQualifiedName } from '../../../kube/names.ts';
import { decodeJson } from '../../../template/json.ts';
import { characters, type FunctionTable, fixed, type TemplateFunction } from '../../../template/signature.ts';
import { parseImage } from './references.ts';

// Each run of characters is split off and tested alone, so that no pattern can backtrack over a long text.

function isEmail(address: string): boolean {
  const sides = address.trim().split('@');
  const atoms = sides.flatMap((side) => side.split('.'));
  return sides.length === 2 && atoms.every((atom) => /^[^\s\p{Cc}()<>[\]:;\\,"]+$/u.test(atom));
}

function isImage(reference: string): boolean {
  const { registry, repository, tag, digest } = parseImage(reference);
  const isName = (name: string): boolean => /^[a-z\d](?:[a-z\d._-]*[a-z\d])?$/.test(name);
  return (
    !/\s/.test(reference) &&
    (registry === '' || isName(registry.replace(/:\d+$/, ''))) &&
    repository.split('/').every(isName) &&
    (tag === undefined || /^\w[\w.-]{0,127}$/.test(tag)) &&
    (digest === undefined || /^[A-Za-z][\w+.-]*:[\dA-Fa-f]{32,}$/.test(digest))
  );
}

function checker(isValid: (text: string) => boolean): TemplateFunction {
  return fixed([characters], isValid);
}

export function formatFunctions(): FunctionTable {
  return {
    isDNS1123Subdomain: checker(isDnsSubdomain),
    isValidLabelKey: checker(isQualifiedName),
    isValidAnnotationKey: checker(isQualifiedName),
    isValidLabelValue: checker(isLabelValue),
    isValidEmail: checker(isEmail),
    isValidImageRef: checker(isImage),
    isValidURL: checker((url) => /^https?:\/\/[^\s/]/i.test(url) && URL.canParse(url)),
    isValidGitRepository: checker((url) => /^(?:(?:https?|git|ssh):\/\/\S+|[\w.-]+@[\w.-]+:[\w./~-]+)$/.test(url)),
    isValidJSON: checker((source) => decodeJson(source) !== undefined),
    isValidPort: checker((port) => /^\+?\d+$/.test(port) && Number(port) >= 1 && Number(port) <= 65_535),
  };
}
