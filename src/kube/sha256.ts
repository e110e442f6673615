import { sha256 } from '@noble/hashes/sha2.js';

/** For the render path, where loading node:crypto would cost far more than the hashing does. */
export function sha256Hex(text: string): string {
  return Buffer.from(sha256(Buffer.from(text))).toString('hex');
}
