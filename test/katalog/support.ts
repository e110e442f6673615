import { object } from '../support/objects.ts';
import { checkApp } from '../support/repo.ts';

const orkestra = (kind, name, rest) => ({ apiVersion: 'orkestra.orkspace.io/v1', kind, metadata: { name }, ...rest });

export const apiTypes = { group: 'example.com', version: 'v1', kind: 'Site' };

/** A Katalog for Sites. `entry` adds to its one member of `spec.crds`, and `root` to the document. */
export function katalog(entry, { imports, ...root } = {}) {
  return orkestra('Katalog', 'sites', { spec: { imports, crds: { site: { apiTypes, ...entry } } }, ...root });
}

export const motif = (name, rest = {}) => orkestra('Motif', name, rest);
export const komposer = (imports, crds) => orkestra('Komposer', 'all', { imports, spec: { crds } });
export const site = (spec = {}, metadata = {}) => object('example.com/v1', 'Site', 'blog', { spec, metadata });
export const onCreate = (lists, rest = {}) => ({ operatorBox: { onCreate: lists }, ...rest });
export const showing = (data, rest = {}) => ({ configMaps: [{ name: 'shown', data, ...rest }] });
export const web = { name: 'web', image: 'example.com/web:1', port: 80 };

/** Expands one Site through a Katalog with these lists. */
export function expandSite(lists, spec, { entry, ...root } = {}) {
  return checkApp([katalog(onCreate(lists, entry), root), site(spec)]);
}

export const namesOf = ({ objects }) => objects.map(({ metadata }) => metadata.name).sort();
export const containerOf = (result, name) => result.object('Deployment', name).spec.template.spec.containers[0];
export const messagesOf = ({ findings }) => findings.map(({ message }) => message).join('\n');
