import type { RuleRecord } from './record.ts';

export const INPUT_RULES = [
  {
    id: 'input.syntax',
    severity: 'error',
    fixed: true,
    reason: 'A file cannot be parsed or built, so the objects in it would be missing from the output.',
    remedy: 'Correct the file at the place given. If it is not a manifest, name it in .presyncignore.',
  },
  {
    id: 'input.invalid',
    severity: 'error',
    fixed: true,
    reason: 'A document has a missing, unknown or wrong field, or nearly names a kind that presync expands.',
    remedy: 'Correct the field. `plugin schema KIND` prints a schema that lets an editor check as you type.',
  },
  {
    id: 'input.limit',
    severity: 'error',
    fixed: true,
    reason: 'The input is larger, deeper or more expensive to expand than the stated limits allow.',
    remedy: 'Split the app, or remove the aliases or loops that multiply it.',
  },
  {
    id: 'input.outside-root',
    severity: 'error',
    fixed: true,
    reason: 'A path, link or import leads out of the repository, where a render may not read.',
    remedy: 'Move the file into the repository. Locally, pass --root if the root was guessed wrongly.',
  },
  {
    id: 'input.unsupported',
    severity: 'error',
    fixed: true,
    reason: 'The input needs a remote source that is not at hand, or a program that presync does not run.',
    remedy: 'Supply the source with --repo or --fetch, or build it beforehand and commit or pipe in the result.',
  },
  {
    id: 'input.variable',
    severity: 'error',
    fixed: true,
    reason: 'A ${...} placeholder is malformed or names a variable that has no value.',
    remedy: 'Supply the variable, give it a default as in ${name:=value}, or write $${name} to keep the text.',
  },
  {
    id: 'input.unset-variable',
    severity: 'warning',
    reason: 'Flux substitutes a variable that has no value. From 2.9 that fails by default; before, it is empty.',
    remedy: 'Supply the variable, give it a default as in ${name:=value}, or write $${name} to keep the text.',
  },
  {
    id: 'input.unknown-field',
    severity: 'warning',
    reason:
      'A persona has a field that this release does not know, or a presync.dev annotation is misspelt or misplaced.',
    remedy: 'Correct or move it, or ignore this if the field comes from a newer Dorgu.',
  },
  {
    id: 'input.unpinned',
    severity: 'warning',
    reason: 'A remote source is named by a version range or a branch, so what is deployed can change with no commit.',
    remedy: 'Name an exact version, a tag or a commit.',
  },
  {
    id: 'input.skip-marker',
    severity: 'warning',
    reason:
      "A file has Argo CD's marker to skip it. presync emits it all the same, as leaving it out would prune its objects.",
    remedy: 'Remove the marker, name the file in .presyncignore, or give the plugin the directory parameter.',
  },
  {
    id: 'input.tool-version',
    severity: 'warning',
    reason: "The helm, kustomize or jsonnet on PATH is of a version that can give other objects than the hosts' own.",
    remedy: "Install the version that the finding names, or run presync's image.",
  },
  {
    id: 'input.skipped',
    severity: 'info',
    reason: 'A document has no apiVersion, kind or metadata, so it is taken for data and not emitted.',
    remedy: 'Add those fields if it is a manifest. Otherwise name the file in .presyncignore.',
  },
] as const satisfies readonly RuleRecord[];
