import { isDnsLabel, isDnsSubdomain, isLabelValue, isQualifiedName, isServiceName } from '../../kube/names.ts';
import { type Format, stringFormat } from '../../kube/schema/formats.ts';
import { Opaque, Optional } from '../values.ts';
import type { Functions } from './functions.ts';
import { isUrl } from './urls.ts';

/** A name's format, and that of a prefix to which the server will add letters. */
function withPrefix(name: string, description: string, accepts: Format['accepts']): [string, Format][] {
  return [
    [name, { description, accepts }],
    [
      `${name}Prefix`,
      { description: `the start of ${description}`, accepts: (text) => accepts(text.replace(/.-$/, 'a')) },
    ],
  ];
}

export function formatFunctions(): Functions {
  const formats = new Map<string, Format | undefined>([
    ...withPrefix('dns1123Label', 'a lowercase RFC 1123 label', isDnsLabel),
    ...withPrefix('dns1123Subdomain', 'a lowercase RFC 1123 subdomain', isDnsSubdomain),
    ...withPrefix('dns1035Label', 'a lowercase RFC 1035 label', isServiceName),
    ['qualifiedName', { description: 'a name with an optional DNS prefix', accepts: isQualifiedName }],
    ['labelValue', { description: 'a label value', accepts: isLabelValue }],
    ['uri', { description: 'an absolute URL or path', accepts: isUrl }],
    ...['uuid', 'byte', 'date', 'datetime'].map((name) => [name, stringFormat(name)] as const),
  ]);
  return {
    ...Object.fromEntries(
      [...formats.keys()].map((name) => [`format::${name}(): Format`, () => new Opaque('Format', name)]),
    ),
    'format::named(string): optional<Format>': (name: string) =>
      new Optional(formats.has(name) ? new Opaque('Format', name) : undefined),
    'Format.validate(string): optional<list<string>>': ({ identity }: Opaque<string>, text: string) => {
      const format = formats.get(identity);
      return new Optional(format?.accepts(text) ? undefined : [`must be ${format?.description}`]);
    },
  };
}
