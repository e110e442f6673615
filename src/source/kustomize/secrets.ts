import { type Json, stringAt } from '../../kube/json.ts';
import type { Document } from '../document.ts';
import { mapScalars } from '../map-scalars.ts';
import { Redaction } from '../redaction.ts';
import type { Plan } from './plan.ts';

const SECRET_FIELDS: readonly unknown[] = ['data', 'stringData', 'literals', 'value'];
/** Of a longer secret, only the pieces that the message holds are kept. */
const LONG = 4096;
const PIECE = 8;

const afterKey = (line: string): string => line.slice(line.indexOf('=') + 1);

/** The scalars of a document that are the values of a Secret, a generator of one or a patch of one. */
function secretsIn({ value }: Document, isOfSecret: boolean): string[] {
  const secrets: string[] = [];
  const isSecretKind = (owner: Json): boolean => /^Secret/.test(stringAt(owner, 'kind') ?? '');
  mapScalars(value, (scalar, path) => {
    const isListed = path[0] === 'items' && /^Secret/.test(stringAt(value, ...path.slice(0, 2), 'kind') ?? '');
    const isSecret = isOfSecret || isListed || isSecretKind(value) || /^secretGenerator$/i.test(String(path[0]));
    if (!isSecret || !path.some((step) => SECRET_FIELDS.includes(step))) return scalar;
    const text = String(scalar);
    secrets.push(path.includes('literals') ? afterKey(text).replace(/^(["'])(.*)\1$/s, '$2') : text);
    if (path.includes('data')) secrets.push(Buffer.from(text, 'base64').toString());
    return scalar;
  });
  return secrets;
}

/** Hides what the build's Secrets, their generators and any `envs` hold, in the clear or as base64. */
export function withoutSecrets(message: string, { inputs, patches }: Plan): string {
  const files = [...inputs.secretFiles].flatMap(([path, role]) => {
    const text = Buffer.from(inputs.data.get(path) ?? []).toString();
    return role === 'env-file' ? text.split(/\r?\n/).map(afterKey) : text;
  });
  const secrets = [
    ...files,
    ...[...inputs.documents.values()].flat().flatMap((document) => secretsIn(document, false)),
    ...patches.flatMap(({ document, target }) => secretsIn(document, stringAt(target, 'kind') === 'Secret')),
  ].flatMap((secret) => [secret, Buffer.from(secret).toString('base64')]);
  const pieces = [...new Set(Array.from(message, (_, at) => message.slice(at, at + PIECE)))];
  const [short, long] = [
    secrets.filter((it) => it.length <= LONG),
    secrets.filter((it) => it.length > LONG).join('\0'),
  ];
  return new Redaction([...short, ...pieces.filter((it) => it.length === PIECE && long.includes(it))]).apply(message);
}
