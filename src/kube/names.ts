const LABEL = /^[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?$/;
const SUBDOMAIN_PART = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const QUALIFIED_PART = /^[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?$/;

/** RFC 1123 label: namespaces, containers and volumes. */
export function isDnsLabel(name: string): boolean {
  return LABEL.test(name);
}

/** RFC 1035 label: Services. */
export function isServiceName(name: string): boolean {
  return LABEL.test(name) && /^[a-z]/.test(name);
}

/** RFC 1123 subdomain: most object names, and host names. */
export function isDnsSubdomain(name: string): boolean {
  return name.length <= 253 && name.split('.').every((part) => SUBDOMAIN_PART.test(part));
}

/** A label or annotation key. */
export function isQualifiedName(key: string): boolean {
  const slash = key.indexOf('/');
  return QUALIFIED_PART.test(key.slice(slash + 1)) && (slash < 0 || isDnsSubdomain(key.slice(0, slash)));
}

export function isLabelValue(value: string): boolean {
  return value === '' || QUALIFIED_PART.test(value);
}

export const CONTAINER_RESOURCE_FORM =
  'cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain such as nvidia.com/gpu';

export function isContainerResource(name: string): boolean {
  return isQualifiedName(name) && /^(?:cpu$|memory$|ephemeral-storage$|hugepages-|(?!requests\.).*\/)/.test(name);
}

export function isApiVersion(text: string): boolean {
  return /^(?:[A-Za-z0-9][-A-Za-z0-9.]*\/)?[A-Za-z0-9][-A-Za-z0-9.]*$/.test(text);
}

export function isKindName(text: string): boolean {
  return /^[A-Za-z][-A-Za-z0-9]*$/.test(text);
}
