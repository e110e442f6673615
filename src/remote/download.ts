import type { Problem } from '../report/finding.ts';
import type { RemoteRef } from '../source/remote.ts';
import type { Cache } from './cache.ts';
import { chooseVersion } from './versions.ts';

const MEBIBYTE = 1024 * 1024;

export const DOWNLOAD_LIMITS = {
  /** A chart's archive, or a single file. */
  fileBytes: 32 * MEBIBYTE,
  indexBytes: 64 * MEBIBYTE,
  /** A registry's manifest, token or page of tags. */
  answerBytes: 4 * MEBIBYTE,
  packBytes: 512 * MEBIBYTE,
  checkoutBytes: 1024 * MEBIBYTE,
  checkoutFiles: 200_000,
  seconds: 120,
} as const;

/** What one source is downloaded with. */
export interface Download {
  readonly cache: Cache;
  /** Aborts when time is up. */
  readonly signal: AbortSignal;
  /** Whether it may follow a redirect without knowing where to. What comes of that is for no app that policy binds. */
  admitUnknown(): boolean;
  /** Throws unless it may go on to this address, which a server has named. */
  admit(url: URL): void;
  /** What sources of one run share, such as a repository's index. */
  once<T>(key: string, compute: () => Promise<T>): Promise<T>;
  /** Told how many bytes have come so far. */
  onProgress(bytes: number): void;
}

/** What a server says that a source stands for today. */
export interface Located {
  readonly version?: string;
  /** If the server tells it beforehand. */
  readonly digest?: string;
  /** The source cannot come to mean anything else. */
  readonly pinned: boolean;
  /** The same files by a name that does not move, under which the cache may have them. */
  readonly exact?: RemoteRef;
  /** Downloads it into the cache. */
  store(): Promise<{ readonly content: string; readonly digest: string }>;
}

/** A server has answered, and the source cannot be had. The message goes on from "cannot be downloaded: ". */
export class Unavailable extends Error {
  readonly remedy: string;
  readonly rule: Problem['rule'];

  constructor(message: string, remedy: string, rule: Problem['rule'] = 'input.unsupported') {
    super(message);
    this.remedy = remedy;
    this.rule = rule;
  }
}

export function tooLarge(bytes: number): Unavailable {
  const remedy = 'Use a smaller source, or copy the files that are needed into the repository.';
  return new Unavailable(`it is larger than ${bytes / MEBIBYTE} MiB`, remedy, 'input.limit');
}

export function wrongDigest(expected: string): Unavailable {
  const remedy = "Ask the server's owners to publish it again, or use another version.";
  return new Unavailable(`what the server sent does not have the digest ${expected}`, remedy);
}

/** The version that a constraint chooses among a server's. */
export function requireVersion(versions: readonly string[], constraint = ''): string {
  const chosen = chooseVersion(versions, constraint);
  if (chosen !== undefined) return chosen;
  const newest = chooseVersion(versions) ?? chooseVersion(versions, '>=0.0.0-0');
  throw new Unavailable(
    constraint === '' ? 'the server has no release of it' : 'the server has no such version',
    newest ? `Name a version that it has. The newest is ${newest}.` : 'Publish a version, or correct the URL.',
  );
}
