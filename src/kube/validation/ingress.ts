import { isDnsSubdomain } from '../names.ts';
import { familyOf } from './addresses.ts';
import {
  all,
  atLeastOne,
  atMostBytes,
  each,
  exactlyOne,
  filled,
  type KindChecks,
  ofNew,
  oneOf,
  required,
  struct,
  text,
  unlessZero,
} from './checks.ts';
import type { Field } from './field.ts';
import {
  DNS_LABEL,
  DOMAIN_PREFIXED_PATH,
  PATH_SEGMENT,
  PORT_NAME,
  PORT_NUMBER,
  SERVICE_NAME,
  SUBDOMAIN,
} from './values.ts';

const HOST = text(
  (host) => host.length <= 253 && isDnsSubdomain(host.replace(/^\*\./, '')),
  'be a host name in lower case, with no scheme or port, and "*." only at its start',
);

const REFERENCE = { apiGroup: filled(SUBDOMAIN), kind: required(PATH_SEGMENT), name: required(PATH_SEGMENT) };

const SERVICE_PORT = struct({ name: PORT_NAME, number: unlessZero(PORT_NUMBER) }, (port) => {
  if (port.at('number').number) port.at('name').exclude('number');
  else port.at('name').require('unless number is set', 'Set either number or name.');
});

const BACKEND = struct(
  { service: struct({ name: required(SERVICE_NAME), port: required(SERVICE_PORT) }), resource: struct(REFERENCE) },
  exactlyOne('service resource'),
);

function checkPath(route: Field): void {
  const [path, type] = [route.at('path'), route.at('pathType').text];
  const isLiteral = type === 'Exact' || type === 'Prefix';
  if (isLiteral) path.require(`with the pathType ${type}`);
  if (path.text && !path.text.startsWith('/')) path.must('start with "/"');
  if (isLiteral && /\/\/|\/\.\.?(?:\/|$)|%2[fF]/.test(path.text)) {
    path.must(`hold no "//", "/./", "/../" or "%2f" with the pathType ${type}`);
  }
}

const RULE = struct({
  host: all(
    HOST,
    text((host) => !familyOf(host), 'be a name, not an IP address'),
  ),
  http: struct({
    paths: required(
      each(
        struct(
          { pathType: required(oneOf('Exact Prefix ImplementationSpecific')), backend: required(BACKEND) },
          checkPath,
        ),
      ),
    ),
  }),
});

const ONE_CLASS = ofNew((ingress) => {
  const [annotation, name] = [
    ingress.at('metadata', 'annotations', 'kubernetes.io/ingress.class'),
    ingress.at('spec', 'ingressClassName'),
  ];
  if (annotation.isSet && name.isSet && annotation.text !== name.text)
    annotation.conflict('differs from spec.ingressClassName', 'Remove it.');
});

const PARAMETERS = struct({ ...REFERENCE, scope: filled(oneOf('Cluster Namespace')) }, (parameters) => {
  const namespace = parameters.at('namespace');
  if (parameters.at('scope').text === 'Namespace') required(DNS_LABEL)(namespace);
  else namespace.forbid('unless the scope is Namespace');
});

export const KINDS: KindChecks = {
  Ingress: struct(
    {
      spec: required(
        struct(
          {
            ingressClassName: filled(SUBDOMAIN),
            defaultBackend: BACKEND,
            rules: each(RULE),
            tls: each(struct({ hosts: each(filled(HOST)), secretName: ofNew(SUBDOMAIN) })),
          },
          atLeastOne('rules defaultBackend'),
        ),
      ),
    },
    ONE_CLASS,
  ),
  IngressClass: struct({
    spec: required(
      struct({ controller: required(all(DOMAIN_PREFIXED_PATH, atMostBytes(250))), parameters: PARAMETERS }),
    ),
  }),
};
