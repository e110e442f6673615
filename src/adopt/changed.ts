import { posix } from 'node:path';
import type { Surroundings } from '../app/flux/surroundings.ts';
import type { AppInput, AppSource } from '../app/input.ts';
import type { Definition } from '../fleet/definition.ts';
import type { Fleet, Omission } from '../fleet/member.ts';
import type { FleetReport } from '../report/fleet-report.ts';
import { buildReport } from '../report/report.ts';
import { sourceOf } from '../source/document.ts';
import type { FileTree } from '../source/tree.ts';

/** What a build has looked at, by the names that findings use. */
class Reads {
  readonly #files = new Set<string>();
  readonly #folders = new Set<string>();

  add(file: string): void {
    this.#files.add(posix.normalize(file));
  }

  /** A file that was deleted is only known by the folder that it was in, which may be gone too. */
  covers(file: string, isDeleted: boolean): boolean {
    if (this.#files.has(file)) return true;
    const folder = posix.dirname(file);
    return isDeleted && folder !== file && (this.#folders.has(folder) || (folder !== '.' && this.covers(folder, true)));
  }

  through(tree: FileTree): FileTree {
    return {
      directory: tree.directory,
      display: (path) => tree.display(path),
      entry: (path) => {
        const entry = tree.entry(path);
        if (entry.type === 'missing') this.add(tree.display(path));
        if (entry.type === 'file') this.#aliases(tree, path, entry.real);
        return entry;
      },
      list: (path) => {
        this.#folders.add(posix.join(tree.display(path), '.').replace(/(.)\/$/, '$1'));
        return tree.list(path);
      },
      read: (path) => {
        this.add(tree.display(path));
        return tree.read(path);
      },
    };
  }

  #aliases(tree: FileTree, path: string, real: string): void {
    if (real !== posix.normalize(path)) for (const name of [path, real]) this.add(tree.display(name));
  }
}

function recordedSource<Source extends AppSource>(source: Source, reads: Reads): Source {
  const { tree, helm } = source;
  const values = helm?.values?.map((it) => ('file' in it && it.tree ? { ...it, tree: reads.through(it.tree) } : it));
  return { ...source, tree: reads.through(tree), helm: helm && { ...helm, values } };
}

function recordedSurroundings(surroundings: Surroundings, reads: Reads): Surroundings {
  return {
    ...surroundings,
    async object(...request) {
      const found = await surroundings.object(...request);
      if (found) reads.add(sourceOf(found).file);
      return found;
    },
    async chart(request) {
      const found = await surroundings.chart(request);
      return found && { ...found, tree: reads.through(found.tree) };
    },
  };
}

function recorded(input: AppInput, reads: Reads): AppInput {
  const { otherSources, surroundings, tree, paths, policyNear = { tree, paths } } = input;
  return {
    ...recordedSource(input, reads),
    policyNear,
    otherSources: otherSources?.map((it) => recordedSource(it, reads)),
    surroundings: surroundings && recordedSurroundings(surroundings, reads),
  };
}

function filesDefining(definition: Definition | undefined): string[] {
  return definition ? [sourceOf(definition.manifest).file, ...filesDefining(definition.parent)] : [];
}

export interface Watched {
  readonly fleet: Fleet;
  /** The report of that fleet, cut down to the apps that these files of the root belong to. */
  readonly narrow: (report: FleetReport, changed: readonly string[]) => FleetReport;
}

/** Every app is still judged, so that quotas are summed as in CI. */
export function watchReads(fleet: Fleet): Watched {
  const all: { readonly name: string; readonly reads: Reads }[] = [];
  const watch = <Entry extends Omission>(entry: Entry): Entry => {
    const reads = new Reads();
    for (const file of filesDefining(entry.definition)) reads.add(file);
    all.push({ name: entry.input.name, reads });
    return { ...entry, input: recorded(entry.input, reads) };
  };
  const narrow: Watched['narrow'] = (report, changed) => {
    const files = changed.map((file) => [file, fleet.tree.entry(file).type === 'missing'] as const);
    const touched = all.filter(({ reads }) => files.some((file) => reads.covers(...file)));
    const names = new Set(touched.map(({ name }) => name));
    // A finding without an app is one that several share, or one of a fleet's only app.
    const isShared = (file: string | undefined): boolean =>
      file === undefined || all.length === 1
        ? touched.length > 0
        : changed.includes(file) || touched.some(({ reads }) => reads.covers(file, false));
    const findings = report.findings.filter(({ app, source }) =>
      app === undefined ? isShared(source?.file) : names.has(app),
    );
    const apps = report.apps.filter(({ name }) => names.has(name));
    const namespaces = new Set(apps.map(({ namespace }) => namespace));
    return {
      ...buildReport({
        ...report,
        findings,
        notChecked: report.notChecked.filter(({ app }) => (app === undefined ? touched.length > 0 : names.has(app))),
        personas: report.personas.filter(({ namespace }) => namespaces.has(namespace)),
        usage: report.usage.filter(({ app, namespace }) =>
          app ? names.has(app) : namespace ? namespaces.has(namespace) : apps.length > 0,
        ),
      }),
      apps,
    };
  };
  return { fleet: { ...fleet, members: fleet.members.map(watch), omissions: fleet.omissions.map(watch) }, narrow };
}
