import { InvalidArgumentError, Option } from 'commander';
import type { ListenAddress } from '../service/http-server.ts';

function listenAddress(text: string): ListenAddress {
  const [, bracketed, host, port] = /^(?:\[(.+)\]|([^:]*)):(\d{1,5})$/.exec(text) ?? [];
  if (!(Number(port) >= 1 && Number(port) <= 65_535)) throw new InvalidArgumentError('Write it as :PORT or HOST:PORT.');
  return { host: bracketed ?? (host || undefined), port: Number(port) };
}

export function addressOption(flags: string, description: string, port?: number): Option {
  const option = new Option(flags, description).argParser(listenAddress);
  return port === undefined ? option : option.default({ port }, `:${port}`);
}

export function workerCount(text: string): number {
  if (!/^[1-9]\d?$/.test(text)) throw new InvalidArgumentError('Write a whole number from 1 to 99.');
  return Number(text);
}

export function logLevelOption(): Option {
  const levels = ['debug', 'info', 'warn', 'error'];
  return new Option('--log-level <level>', 'for the JSON log on stderr').choices(levels).default('info');
}

/** This same script, with the hidden command that makes it a worker of that host. */
export function workerCommandOf(host: string): string[] {
  return [...process.argv.slice(1, 2), host, 'worker'];
}
