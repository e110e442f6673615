import { isDnsSubdomain } from '../names.ts';
import { type Check, DISTINCT, each, exactlyOne, filled, REQUIRED, required, struct, text } from './checks.ts';
import { PORT_NUMBER, RFC_1035_LABEL } from './values.ts';

const URL_FORM = text(
  (url) => /^https:\/\/[^/?#@\s]+(?:\/[^?#]*)?\??#?$/i.test(url),
  'start with https://, and have no user, query or fragment',
);

const SERVICE_PATH = text(
  (path) => path === '/' || (path.startsWith('/') && path.slice(1).replace(/\/$/, '').split('/').every(isDnsSubdomain)),
  'start with "/", and have only lower-case letters, digits, "-" or "." in each part',
);

/** Where the server calls an admission or a conversion webhook. */
export const CLIENT_CONFIG: Check = required(
  struct(
    {
      url: filled(URL_FORM),
      service: struct({ name: REQUIRED, namespace: REQUIRED, port: PORT_NUMBER, path: SERVICE_PATH }),
    },
    exactlyOne('url service'),
  ),
);

export const REVIEW_VERSIONS: Check = required(
  each(filled(RFC_1035_LABEL), DISTINCT, (list) => {
    if (!list.items.some((it) => it.text === 'v1' || it.text === 'v1beta1')) list.must('include v1 or v1beta1');
  }),
);
