import { createRequire } from 'node:module';
import type { SemVer } from 'semver';
import { once } from '../../api/kind.ts';
import { fail } from '../trouble.ts';
import { Opaque } from '../values.ts';
import { type Functions, orderedBy } from './functions.ts';

/** Its identity is its text without the build. */
type Version = Opaque<string>;

const library = once((): ((text: string) => SemVer | null) =>
  createRequire(import.meta.url)('semver/functions/parse.js'),
);

/** Drops a `v` and leading zeros, and adds a missing minor and patch. */
function normalized(text: string): string {
  const [, major, minor = '0', patch = '0'] = /^v?(\d+)(?:\.(\d+)(?:\.(.*))?)?$/.exec(text) ?? [];
  return [major ?? '', minor, patch].map((part) => part.replace(/^0+(?=\d)/, '')).join('.');
}

function parse(text: string, normalize = false): SemVer | null {
  const strict = normalize ? normalized(text) : text;
  // The library would also take a `v`, and spaces.
  return /^\d\S*$/.test(strict) ? library()(strict) : null;
}

function version(text: string, normalize?: boolean): Version {
  return new Opaque('Semver', (parse(text, normalize) ?? fail('the text is not a semantic version')).version);
}

export function versionFunctions(): Functions {
  const isVersion = (text: string, normalize?: boolean): boolean => parse(text, normalize) !== null;
  const parsed = ({ identity }: Version): SemVer => parse(identity) as SemVer;
  return {
    'isSemver(string): bool': isVersion,
    'isSemver(string, bool): bool': isVersion,
    'semver(string): Semver': version,
    'semver(string, bool): Semver': version,
    'Semver.major(): int': (it: Version) => BigInt(parsed(it).major),
    'Semver.minor(): int': (it: Version) => BigInt(parsed(it).minor),
    'Semver.patch(): int': (it: Version) => BigInt(parsed(it).patch),
    ...orderedBy('Semver', (a: Version, b: Version) => parsed(a).compare(b.identity)),
  };
}
