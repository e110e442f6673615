import { expect, onTestFinished, test, vi } from 'vitest';
import { remoteUrls } from '../../src/source/git/repository.ts';
import { repo } from '../support/repo.ts';

const URL = 'https://git.example.com/shop.git';

test.each([
  () => ({
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'url.https://git.example.com/.insteadOf',
    GIT_CONFIG_VALUE_0: 'ours:',
  }),
  () => ({ GIT_CONFIG_PARAMETERS: "'url.https://git.example.com/.insteadOf'='ours:'" }),
  (file) => ({ GIT_CONFIG_GLOBAL: file }),
])("git takes its configuration from the environment, but not a hook's repository (%#)", async (variablesFor) => {
  const { root, git, path } = repo({ '../config': '[url "https://git.example.com/"]\ninsteadOf = ours:\n' });
  git('init');
  git('remote', 'add', 'origin', 'ours:shop.git');
  onTestFinished(() => void vi.unstubAllEnvs());
  const variables = { ...variablesFor(path('../config')), GIT_DIR: path('../elsewhere') };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  expect(await remoteUrls(root)).toEqual([URL, URL]);
});
