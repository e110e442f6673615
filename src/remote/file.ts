import { repositoryLogin } from './credentials.ts';
import { DOWNLOAD_LIMITS, type Download, type Located } from './download.ts';
import { bodyOf, send } from './http.ts';

export function locateFile(url: URL, pinned: boolean, download: Download): Located {
  return {
    pinned,
    async store() {
      const response = await send({ url, login: repositoryLogin(url), maxBytes: DOWNLOAD_LIMITS.fileBytes }, download);
      return download.cache.addFile('file', bodyOf(response, 'helm repo add NAME URL --username USER'));
    },
  };
}
