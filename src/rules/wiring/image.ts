import { looksLikeHost } from '../../kube/image.ts';
import { stringAt } from '../../kube/json.ts';
import { remembering } from '../../kube/remembering.ts';
import { showValueAt } from '../../kube/schema/problem.ts';
import { containersOf, podOf } from '../../kube/workload.ts';
import { fieldToEdit, findingAt } from '../../source/resource.ts';
import type { ObjectRule } from '../rule.ts';

const LONGEST_NAME = 255;
const VARIABLE = /\$[{(A-Za-z_]|\{\{|<[^<>]*>|%[!(A-Za-z]|#\{/;
const STAND_IN =
  /^(?:__\w+__|(?:image[-_]?)?(?:tag|placeholder)|(?:replace|change|set)[-_]?me|to[-_]?be[-_]?replaced|todo|tbd|null|undefined)$/i;
const HOST = /^(?:[a-z\d](?:[-a-z\d.]*[a-z\d])?|\[[\da-f:]+\])(?::\d+)?$/i;
const FOLDER = /^[a-z\d]+(?:(?:[._]|__|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:sha256:[\da-f]{64}|sha384:[\da-f]{96}|sha512:[\da-f]{128})$/;

function faultOfName(name: string): string {
  if (name.length > LONGEST_NAME) return `has a name of more than ${LONGEST_NAME} characters`;
  if (name.includes('://')) return 'starts with a scheme';
  const [first = '', ...rest] = name.split('/');
  // A runtime takes a first part with a capital letter for a host too.
  const isHosted = rest.length > 0 && (looksLikeHost(first) || first !== first.toLowerCase());
  if (isHosted && !HOST.test(first)) return 'has a registry that is not a host name';
  const wrong = (isHosted ? rest : [first, ...rest]).find((folder) => !FOLDER.test(folder));
  if (wrong === undefined) return '';
  if (wrong === '') return 'has an empty part in its name';
  return FOLDER.test(wrong.toLowerCase())
    ? 'has a capital letter in its name'
    : 'has a character in its name that no registry takes';
}

/** Continues a sentence about the image, by the grammar that container runtimes parse references with. Empty if it is sound. */
const faultOf = remembering((image): string => {
  if (VARIABLE.test(image.slice(0, 2 * LONGEST_NAME))) return 'holds a placeholder that nothing has replaced';
  const [tagged = '', ...digests] = image.split('@');
  const colon = tagged.indexOf(':', tagged.lastIndexOf('/') + 1);
  const [name, tag] = colon < 0 ? [tagged] : [tagged.slice(0, colon), tagged.slice(colon + 1)];
  if (tag === '') return 'has an empty tag';
  if (tag !== undefined && !TAG.test(tag))
    return 'has a tag that is not up to 128 letters, digits, dots, dashes and underscores';
  if (digests.length > 0)
    return DIGEST.test(digests.join('@')) ? faultOfName(name) : 'has a digest that is not sha256: and 64 hex digits';
  return STAND_IN.test(tag ?? name) ? 'looks like a placeholder that nothing has replaced' : faultOfName(name);
});

export const images: ObjectRule = {
  scope: 'object',
  ids: ['wiring.image'],
  check(workload) {
    const pod = podOf(workload.object);
    return (pod ? containersOf(pod) : []).flatMap((container) => {
      // A blank image is left for a webhook or an OpenShift trigger to fill.
      const image = stringAt(container.spec, 'image') ?? '';
      const fault = image.trim() && faultOf(image);
      if (!fault) return [];
      const path = [...container.path, 'image'];
      const hint = image.includes('${') ? ', or give the variable a value' : '';
      return findingAt(workload, path, {
        rule: 'wiring.image',
        message: `The image of container ${container.name} is ${showValueAt(path, image)}, which ${fault}, so it could not be pulled.`,
        remedy: `Set ${fieldToEdit(workload, path)} to a reference such as registry.example.com/name:1.0${hint}.`,
      });
    });
  },
};
