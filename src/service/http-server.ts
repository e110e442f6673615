import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import express, { type Express } from 'express';
import type { Registry } from 'prom-client';
import { messageOf, ToolError } from '../report/errors.ts';

export interface ListenAddress {
  /** Default: every interface. */
  readonly host?: string;
  readonly port: number;
}

const DRAIN_MS = 5000;

export function createApp(): Express {
  // Anywhere but in production, express answers errors with a stack trace.
  return express().disable('x-powered-by').set('env', 'production');
}

/** `waitingFor` names what keeps the server from being ready. */
export function monitoringApp(registry: Registry, waitingFor: () => readonly string[] = () => []): Express {
  return createApp()
    .get('/healthz', (_request, response) => {
      response.type('text').send('ok\n');
    })
    .get('/readyz', (_request, response) => {
      const pending = waitingFor();
      if (pending.length === 0) response.type('text').send('ok\n');
      else
        response
          .status(503)
          .type('text')
          .send(`not yet listed: ${pending.join(', ')}\n`);
    })
    .get('/metrics', async (_request, response) => {
      response.type(registry.contentType).send(await registry.metrics());
    });
}

export async function listen(app: Express, address: ListenAddress | { readonly path: string }): Promise<Server> {
  const server = createServer(app).listen(address);
  await once(server, 'listening').catch((error: unknown) => {
    throw new ToolError(
      `Cannot listen on ${'path' in address ? address.path : `port ${address.port}`}: ${messageOf(error)}.`,
    );
  });
  return server;
}

/** Gives requests under way a moment to end. */
export async function close(server: Server, drainMs = DRAIN_MS): Promise<void> {
  const timer = setTimeout(() => server.closeAllConnections(), drainMs);
  await new Promise((resolve) => server.close(resolve));
  clearTimeout(timer);
}
