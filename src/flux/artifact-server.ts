import type { Express } from 'express';
import { createApp } from '../service/http-server.ts';
import type { Storage } from './storage.ts';

/** Serves artifacts by their exact path. There is no listing, so a URL cannot be found without its digest. */
export function artifactApp(storage: Storage): Express {
  return createApp().use((request, response) => {
    const file = storage.fileAt(request.path.slice(1));
    if (request.method !== 'GET' && request.method !== 'HEAD') response.set('allow', 'GET, HEAD').sendStatus(405);
    else if (!file) response.sendStatus(404);
    else {
      response.sendFile(file, { dotfiles: 'allow' }, (error?: Error & { status?: number }) => {
        if (error && !response.headersSent) response.sendStatus(error.status ?? 500);
      });
    }
  });
}
