import { PROFILE_CLASSES, type ProfileClass, profileSchema } from '../../../api/katalog/profiles.ts';
import { isList } from '../../../kube/json.ts';
import { builtInProfile } from '../built-in-profiles.ts';
import type { Library } from '../model.ts';
import { type Part, partAt, partsIn, placeOf, textIn } from '../part.ts';
import { conforms, type Loading, report, reportInvalid, withIncluded } from './loading.ts';

function byName(loading: Loading, parts: readonly Part[], noun: string): Map<string, Part> {
  const named = new Map<string, Part>();
  for (const part of parts) {
    const name = textIn(part, 'name');
    const first = named.get(name);
    if (!first) named.set(name, part);
    else if (name) {
      const message = `The ${noun} "${name}" is defined twice.`;
      report(loading, part, {
        rule: 'katalog.invalid',
        message,
        remedy: 'Rename or remove one.',
        related: placeOf(first),
      });
    }
  }
  named.delete('');
  return named;
}

function profilesOf(loading: Loading, blocks: readonly Part[], profileClass: ProfileClass): Map<string, Part> {
  const parts = blocks.flatMap((block) => partsIn(block, profileClass));
  const schema = parts.length > 0 && profileSchema(profileClass);
  for (const part of parts) {
    if (schema) conforms(loading, part, schema, true);
    const name = textIn(part, 'name');
    if (!builtInProfile(profileClass, name)) continue;
    report(loading, partAt(part, 'name'), {
      rule: 'katalog.profile-shadow',
      message: `The ${profileClass} profile "${name}" is used in place of the built-in one of that name.`,
      remedy: 'Rename it, unless it is meant to replace the built-in profile.',
    });
  }
  return byName(loading, parts, `${profileClass} profile`);
}

function describeOwner({ owner }: Part): string {
  return `${owner.kind.toLowerCase()} "${owner.name}"`;
}

function conflict(loading: Loading, profileClass: ProfileClass, imported: Part, first: Part): void {
  // Orkestra's words, where there is one Katalog.
  const other =
    first.owner.kind === 'Katalog' && imported.owner.kind === 'Motif' ? 'the katalog' : describeOwner(first);
  report(loading, partAt(first, 'name'), {
    rule: 'katalog.profile-conflict',
    message: `profile conflict: ${profileClass} "${textIn(first, 'name')}" defined in both ${describeOwner(imported)} and ${other}`,
    remedy: 'Rename or remove one of the two profiles.',
    related: placeOf(partAt(imported, 'name')),
  });
}

function mergeProfiles(loading: Loading, sources: readonly Part[]): Library['profiles'] {
  const merged = new Map(PROFILE_CLASSES.map((profileClass) => [profileClass, new Map<string, Part>()]));
  for (const source of sources) {
    const blocks = withIncluded(loading, partAt(source, 'profiles'), 'profiles');
    for (const [profileClass, known] of merged) {
      for (const [name, profile] of profilesOf(loading, blocks, profileClass)) {
        const first = known.get(name);
        if (first) conflict(loading, profileClass, profile, first);
        else known.set(name, profile);
      }
    }
  }
  return merged;
}

function notesOf(loading: Loading, source: Part): Map<string, Part> {
  const blocks = withIncluded(loading, partAt(source, 'notes'), 'notes');
  const parts = blocks.flatMap((block) => (isList(block.value) ? partsIn(block) : partsIn(block, 'functions')));
  return byName(loading, parts, 'note');
}

function notesOfPeers(loading: Loading, peers: readonly Part[]): Map<string, Part> {
  const notes = new Map<string, Part>();
  for (const [name, note] of peers.flatMap((peer) => [...notesOf(loading, peer)])) {
    const first = notes.get(name);
    if (first) {
      const message = `The note "${name}" is defined in both ${describeOwner(first)} and ${describeOwner(note)}.`;
      reportInvalid(loading, note, message, 'Rename or remove one of the two notes.');
    }
    notes.set(name, note);
  }
  return notes;
}

/** The profiles and notes of a document, and then of what it imports. A note replaces those of later ranks. */
export function loadLibrary(loading: Loading, ranks: readonly (readonly Part[])[]): Library {
  const notes = ranks
    .toReversed()
    .flatMap((peers) => [...notesOfPeers(loading, peers)])
    .map(([name, note]) => [name, partAt(note, 'expression')] as const);
  return { profiles: mergeProfiles(loading, ranks.flat()), notes: new Map(notes), templates: new Map() };
}
