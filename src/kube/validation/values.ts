import {
  CONTAINER_RESOURCE_FORM,
  isContainerResource,
  isDnsLabel,
  isDnsSubdomain,
  isLabelValue,
  isQualifiedName,
  isServiceName,
} from '../names.ts';
import { quantityOf } from '../quantity.ts';
import { remembering } from '../remembering.ts';
import { between, type Check, oneOf, text, unlessGate } from './checks.ts';
import type { Field } from './field.ts';

const LABEL_DEMAND = 'be at most 63 lower-case letters, digits or "-", with no "-" at either end';
const WORD = 'at most 63 letters, digits, "-", "_" or ".", starting and ending with a letter or digit';
export const QUALIFIED_FORM = `an optional "domain/", then ${WORD}`;
export const DATA_KEY_FORM = 'at most 253 letters, digits, "-", "_" or ".", not starting with ".."';

export const isQualified: (key: string) => boolean = remembering(isQualifiedName);

export function subdomain(longest: number): Check {
  return text(
    (name) => name.length <= longest && (isDnsLabel(name) || isDnsSubdomain(name)),
    `be at most ${longest} lower-case letters, digits, "-" or ".", each part starting and ending with a letter or digit`,
  );
}

export function isDataKey(key: string): boolean {
  return /^[-.\w]{1,253}$/.test(key) && key !== '.' && !key.startsWith('..');
}

export function hasBackstep(path: string): boolean {
  return path.split('/').includes('..');
}

export const DNS_LABEL: Check = text(isDnsLabel, LABEL_DEMAND);
export const RFC_1035_LABEL: Check = text(isServiceName, `${LABEL_DEMAND}, and start with a letter`);
export const KIND_NAME: Check = text(
  (kind) => isServiceName(kind.toLowerCase()),
  'be at most 63 letters, digits or "-", starting with a letter',
);
export const SUBDOMAIN: Check = subdomain(253);
export const QUALIFIED_NAME: Check = text(isQualified, `be ${QUALIFIED_FORM}`);
export const LABEL_VALUE: Check = text(isLabelValue, `be ${WORD}`);
export const DATA_KEY: Check = text(isDataKey, `be ${DATA_KEY_FORM}`);
export const PATH_SEGMENT: Check = text(
  (name) => !/^\.\.?$|[/%]/.test(name),
  'not be "." or "..", nor hold "/" or "%"',
);
export const NO_BACKSTEP: Check = text((path) => !hasBackstep(path), 'not hold ".."');
export const PROTOCOL: Check = oneOf('TCP UDP SCTP');
export const PORT_NUMBER: Check = between(1, 65535);

export const SERVICE_NAME: Check = (name) =>
  RFC_1035_LABEL(isDnsLabel(name.text) ? unlessGate('RelaxedServiceNameValidation', name) : name);

export const RELATIVE_PATH: Check = text(
  (path) => !path.startsWith('/') && !hasBackstep(path),
  'be a relative path without ".."',
);

export const DOMAIN_PREFIXED_PATH: Check = text((path) => {
  const [, domain = ''] = /^([^/]+)\/[\w/.~%!$&'()*+,;=:-]+$/.exec(path) ?? [];
  return isDnsSubdomain(domain);
}, 'be a domain and a path, such as example.com/name');

export const PORT_NAME: Check = text(
  (name) => name.length <= 15 && isDnsLabel(name) && /[a-z]/.test(name) && !name.includes('--'),
  'be at most 15 lower-case letters, digits or single inner "-", with at least one letter',
);

export const PORT: Check = (port) => {
  if (/^\d+$/.test(port.text)) port.must("be a number or a port's name", 'Remove the quotes.');
  else (port.text ? PORT_NAME : PORT_NUMBER)(port);
};

export const POSITIVE_QUANTITY: Check = (field) => {
  if ((quantityOf(field.value)?.nanos ?? 1n) <= 0n) field.must('be more than 0');
};

export const NON_NEGATIVE_QUANTITY: Check = (field) => {
  if ((quantityOf(field.value)?.nanos ?? 0n) < 0n) field.must('not be negative');
};

export const OVERHEAD: Check = ({ members }) => {
  for (const amount of members) {
    if (isContainerResource(String(amount.key))) NON_NEGATIVE_QUANTITY(amount);
    else invalidKey(amount, CONTAINER_RESOURCE_FORM);
  }
};

/** The number in a count or a percentage. */
export function amountIn(field: Field): number | undefined {
  return /^\d+%$/.test(field.text) ? Number.parseInt(field.text, 10) : field.number;
}

export const COUNT_OR_PERCENT: Check = (field) => {
  if ((amountIn(field) ?? -1) >= 0) return;
  field.must(
    'be a number from 0, or a percentage such as 25%',
    /^\d+$/.test(field.text) ? 'Remove the quotes.' : undefined,
  );
};

/** A count, or a percentage of the whole. */
export const SHARE: Check = (field) => {
  if (field.text && (amountIn(field) ?? 0) > 100) field.must('be at most 100%');
  else COUNT_OR_PERCENT(field);
};

export function invalidKey(member: Field, form: string): void {
  member.report({ type: 'invalid-value', message: `is not a valid key: it must be ${form}` });
}
