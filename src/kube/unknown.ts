import { isList, isObject, type Json, type Path } from './json.ts';

// Values that only the cluster knows: what SOPS has encrypted, and what is made from a variable that is not at hand.

const MARK = 'presync-unknown';
const STAND_IN = new RegExp(MARK, 'i');

/** It can be part of a name, a label or a host, and is the same for the same `name`, so that references still match. */
export function standInFor(name: string): string {
  return [MARK, ...(name.toLowerCase().match(/[a-z\d]+/g) ?? [])].join('-');
}

/** Anyone can type one, so it counts only where presync has put some. */
export function holdsStandIn(value: unknown): value is string {
  return typeof value === 'string' && STAND_IN.test(value);
}

/** A value that SOPS has encrypted, whatever its type was. It counts only in an object that SOPS has signed. */
export function isCiphertext(value: unknown): value is string {
  return typeof value === 'string' && value.startsWith('ENC[');
}

/** The scalars that pass `isUnknown`, and the maps that have such a key. */
export function pathsOfUnknown(value: Json | undefined, isUnknown: (value: unknown) => boolean): Path[] {
  const paths: Path[] = [];
  const path: (string | number)[] = [];
  const visit = (member: Json | undefined): void => {
    if (isObject(member) ? Object.keys(member).some(isUnknown) : isUnknown(member)) paths.push([...path]);
    if (!isList(member) && !isObject(member)) return;
    for (const [key, child] of Object.entries(member)) {
      path.push(isList(member) ? Number(key) : key);
      visit(child);
      path.pop();
    }
  };
  visit(value);
  return paths;
}
