/**
 * The CEL library has no cost limit, backtracks in regular expressions and lacks some of Kubernetes' macros.
 * So each expression is parsed, and written out again in terms of the helpers whose names start with `_`.
 */
import type { ASTNode } from '@marcbachmann/cel-js';

type Method = Extract<ASTNode, { op: 'rcall' }>;

const NAMESPACES = ['sets', 'strings'];
const LOOPS = ['all', 'exists', 'exists_one', 'map', 'filter'];
const SINGLE_VARIABLE_MACROS = [...LOOPS, 'sortBy', 'optMap', 'optFlatMap'];
const REPLACED_METHODS = ['matches', 'join'];

function sourceOf(node: ASTNode): string {
  return node.input.slice(node.start, node.end);
}

/** Charges for the size of a value. It also erases the static type, which Kubernetes is less strict about. */
function weighed(node: ASTNode): string {
  return `_weigh(${rewrite(node)})`;
}

function bind(name: string, value: string, body: string): string {
  return `cel.bind(${name}, ${value}, ${body})`;
}

function isNamed(node: ASTNode, name: string): boolean {
  return node.op === 'id' && node.args === name;
}

/** Charges for every turn of the loop before the first. */
function range(items: string, loop: Method): string {
  return `_range(${items}, ${loop.args[2].reduce((length, part) => length + part.end - part.start, 0)})`;
}

/** Within a loop, its variable hides an input of the same name, such as `request`. */
function within(variables: readonly string[]): (body: ASTNode) => string {
  return (body) => variables.reduce((text, name) => text.replaceAll(`_input("${name}")`, name), rewrite(body));
}

/** `m.all(k, v, ...)` and its relatives, as loops over the keys of a map or the positions of a list. */
function rewritePairLoop(loop: Method): string | undefined {
  const [name, receiver, [key, value, ...bodies]] = loop.args;
  if (key?.op !== 'id' || value?.op !== 'id' || bodies.length === 0) return undefined;
  const inScope = (body: string): string => bind(value.args, `_pairs[${key.args}]`, body);
  const over = (macro: string, parts: string[]): string =>
    bind(
      '_pairs',
      `dyn(${rewrite(receiver)})`,
      `${range('_keys(_pairs)', loop)}.${macro}(${key.args}, ${parts.map(inScope)})`,
    );
  const parts = bodies.map(within([key.args, value.args]));
  if (name === 'transformList') return over('map', parts);
  if (name === 'transformMap') return `_map(${over('map', parts.with(-1, `[${key.args}, ${parts.at(-1)}]`))})`;
  return over(name === 'existsOne' ? 'exists_one' : name, parts);
}

function rewriteMacro(call: Method): string | undefined {
  const [name, receiver, args] = call.args;
  if (/^(?:all|exists|exists_one|existsOne|transformList|transformMap)$/.test(name) && args.length > 2) {
    return rewritePairLoop(call);
  }
  const [variable, ...bodies] = args;
  if (variable?.op !== 'id' || bodies.length === 0) return undefined;
  if (!SINGLE_VARIABLE_MACROS.includes(name)) return undefined;
  const parts = bodies.map(within([variable.args]));
  if (LOOPS.includes(name)) return `${range(rewrite(receiver), call)}.${name}(${variable.args}, ${parts})`;
  if (name === 'sortBy') {
    return `_sortPairs(${range(rewrite(receiver), call)}.map(${variable.args}, [_weigh(${parts}), ${variable.args}]))`;
  }
  const result = bind(variable.args, 'dyn(_maybe.value())', parts.join());
  const wrapped = name === 'optMap' ? `optional.of(${result})` : result;
  return bind('_maybe', `dyn(${rewrite(receiver)})`, `_maybe.hasValue() ? dyn(${wrapped}) : _maybe`);
}

function startsAtAuthorizer(node: ASTNode): boolean {
  if (node.op === 'rcall') return startsAtAuthorizer(node.args[1]);
  return node.op === '.' ? startsAtAuthorizer(node.args[0]) : isNamed(node, 'authorizer');
}

function rewriteMethod(call: Method): string {
  const [name, receiver, args] = call.args;
  if (startsAtAuthorizer(call)) return '_input("authorizer")';
  if (isNamed(receiver, 'cel')) return `cel.${name}(${args.map(rewrite)})`;
  if (isNamed(receiver, 'optional')) return `optional.${name}(${args.map(weighed)})`;
  if (receiver.op === 'id' && NAMESPACES.includes(receiver.args))
    return `_${receiver.args}_${name}(${args.map(weighed)})`;
  return (
    rewriteMacro(call) ??
    `${weighed(receiver)}.${REPLACED_METHODS.includes(name) ? '_' : ''}${name}(${args.map(weighed)})`
  );
}

function rewriteCall(name: string, args: readonly ASTNode[]): string {
  if (name.startsWith('_')) throw new Error(`there is no function ${name}`);
  const [first, ...rest] = args;
  if (name === 'matches' && first) return `${weighed(first)}._matches(${rest.map(weighed)})`;
  if (name !== 'has' || first?.op !== '.' || rest.length > 0) return `${name}(${args.map(weighed)})`;
  const [owner, field] = first.args;
  // The library's has() takes only a chain of fields.
  return `_has(${rewrite(owner)}, "${field}")`;
}

function rewriteField(owner: ASTNode, operator: string, field: string): string {
  if (isNamed(owner, 'variables')) {
    return operator === '.' ? `_variable("${field}")` : `optional.of(_variable("${field}"))`;
  }
  if (isNamed(owner, 'request') && field === 'userInfo') return '_input("request.userInfo")';
  return `${rewrite(owner)}${operator}${field}`;
}

const INPUTS = ['object', 'oldObject', 'request', 'params', 'namespaceObject', 'authorizer'] as const;

export function rewrite(node: ASTNode): string {
  switch (node.op) {
    case 'value':
      return `(${sourceOf(node)})`;
    case 'id':
      return INPUTS.some((name) => name === node.args) ? `_input("${node.args}")` : node.args;
    case '.':
    case '.?':
      return rewriteField(node.args[0], node.op, node.args[1]);
    case '[]':
    case '[?]':
      return `${rewrite(node.args[0])}${node.op.slice(0, -1)}${rewrite(node.args[1])}]`;
    case 'call':
      return rewriteCall(...node.args);
    case 'rcall':
      return rewriteMethod(node);
    case 'list':
      return `dyn([${node.args.map(rewrite)}])`;
    case 'map':
      return `_map([${node.args.map((entry) => `[${entry.map(rewrite)}]`)}])`;
    case '?:':
      return `(${rewrite(node.args[0])} ? dyn(${rewrite(node.args[1])}) : dyn(${rewrite(node.args[2])}))`;
    case '!_':
    case '-_':
      return `(${node.op[0]}${rewrite(node.args)})`;
    case '&&':
    case '||':
      return `(${rewrite(node.args[0])} ${node.op} ${rewrite(node.args[1])})`;
    case '==':
    case '!=':
      return `(${node.op === '!=' ? '!' : ''}_equals(${node.args.map(weighed)}))`;
    default:
      return `(${weighed(node.args[0])} ${node.op} ${weighed(node.args[1])})`;
  }
}
