import { type Document, isAlias, isMap, isSeq, parseAllDocuments, visit } from 'yaml';
import { isList, isObject, type Json, jsonEquals, listAt, type Path } from '../../kube/json.ts';
import type { KubeObject } from '../../kube/object.ts';
import { Budget } from '../../source/budget.ts';
import { withoutNulls } from '../../source/null-members.ts';
import { parseYaml } from '../../source/yaml/parse.ts';
import { READABLE, toReadableYaml } from '../readable-yaml.ts';
import type { Rewrite } from './rewrite.ts';

function valuesIn(text: string): Json[] {
  return parseYaml(text, { file: '', budget: new Budget() }).documents.map(({ value }) => value);
}

/** Changes only what differs, so that the rest keeps its comments and its quotes. */
function update(document: Document, path: Path, was: Json | undefined, is: Json | undefined): void {
  if (jsonEquals(was, is)) return;
  const node = document.getIn(path, true);
  if (isMap(node) && isObject(was) && isObject(is)) {
    for (const key of new Set([...Object.keys(was), ...Object.keys(is)]))
      update(document, [...path, key], was[key], is[key]);
  } else if (isSeq(node) && isList(was) && isList(is) && was.length === is.length) {
    for (const [index, item] of is.entries()) update(document, [...path, index], was[index], item);
  } else if (is === undefined) document.deleteIn(path);
  else document.setIn(path, document.createNode(is, READABLE));
}

/** Nothing, if the document is JSON or does not come out as `is`. */
function edited(document: Document, text: string, was: Json, is: Json): string | undefined {
  if (!isMap(document.contents) || document.contents.flow || document.errors.length > 0) return undefined;
  const anchored = new Map<unknown, unknown>();
  visit(document, { Alias: (_, alias) => void anchored.set(alias, alias.resolve(document)?.toJS(document)) });
  update(document, [], was, is);
  // An anchor may have been on a field that has moved.
  visit(document, {
    Node: (_, node) =>
      isAlias(node) && !node.resolve(document) ? document.createNode(anchored.get(node), READABLE) : undefined,
  });
  const result = document.toString({
    ...READABLE,
    indentSeq: !/^( *)[^\s#-].*:\r?\n\1- /m.test(text),
    flowCollectionPadding: text.includes('{ '),
  });
  return jsonEquals(withoutNulls(valuesIn(result)[0] ?? null), withoutNulls(is)) ? result : undefined;
}

const streamOf = (objects: readonly (Json | undefined)[]): string =>
  toReadableYaml(objects.flatMap((object) => (object ? { object: object as KubeObject, comments: [] } : [])));

/** The text of a file with some of its objects rewritten. Other documents stay as they are. */
export function editFile(text: string, rewriteOf: (object: Json) => Rewrite | undefined): string {
  const documents = parseAllDocuments(text, { intAsBigInt: true });
  let start = 0;
  const parts = documents.map((document, index) => {
    const own = text.slice(start, index === documents.length - 1 ? undefined : document.range[2]);
    start += own.length;
    const [value = null] = valuesIn(own);
    const rewrite = rewriteOf(value);
    const items = isList(value) ? value : listAt(value, 'items');
    if (!rewrite && items.some(rewriteOf)) {
      return streamOf(items.flatMap((item) => [rewriteOf(item)?.definition ?? item, rewriteOf(item)?.render]));
    }
    if (!rewrite) return own;
    return (
      (edited(document, own, value, rewrite.definition) ?? streamOf([rewrite.definition])) + streamOf([rewrite.render])
    );
  });
  const result = parts.join('');
  return text.includes('\r\n') ? result.replace(/\r?\n/g, '\r\n') : result;
}
