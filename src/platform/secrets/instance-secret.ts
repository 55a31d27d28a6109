import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../core/model/errors.js';
import type { Settings } from '../config/settings.js';
import { syncFolder } from '../disk/sync-to-disk.js';

const FILE = 'secret.key';
const WRAPPED = 'adopted secret';

export type SecretSettings = Pick<Settings, 'secretKey' | 'dataDir'>;

/** Holds SECRET_KEY, and derives a separate key from it for each purpose. */
export class InstanceSecret {
  private constructor(private readonly secret: string) {}

  /** Call it while holding the data folder's lock: it may write the generated secret there. */
  static load(settings: SecretSettings): InstanceSecret {
    const found = InstanceSecret.find(settings);
    if (found) return found;
    const [path, secret] = [join(settings.dataDir, FILE), randomBytes(32).toString('base64url')];
    writeFileSync(`${path}.new`, secret, { mode: 0o600, flush: true });
    renameSync(`${path}.new`, path);
    syncFolder(settings.dataDir);
    return new InstanceSecret(secret);
  }

  /** Returns undefined when SECRET_KEY is not set and no key has been generated. */
  static find({ secretKey, dataDir }: SecretSettings): InstanceSecret | undefined {
    return secretKey ? new InstanceSecret(secretKey) : InstanceSecret.generatedIn(dataDir);
  }

  static generatedIn(dataDir: string): InstanceSecret | undefined {
    const path = join(dataDir, FILE);
    return existsSync(path) ? new InstanceSecret(readFileSync(path, 'utf8').trim()) : undefined;
  }

  static of(secret: string): InstanceSecret {
    return new InstanceSecret(secret);
  }

  /** Identifies the key without revealing it. */
  get fingerprint(): string {
    return this.digest('fingerprint', '');
  }

  /** Returns the key itself. Only a backup may use this. */
  reveal(): string {
    return this.secret;
  }

  wrap(other: InstanceSecret): string {
    return this.seal(WRAPPED, other.secret);
  }

  /** Returns undefined when the secret was wrapped with another key. */
  unwrap(wrapped: string): InstanceSecret | undefined {
    try {
      return new InstanceSecret(this.open(WRAPPED, wrapped));
    } catch {
      return undefined;
    }
  }

  /** Computes a keyed digest, so that its input cannot be guessed from the database alone. */
  digest(purpose: string, text: string): string {
    return createHmac('sha256', this.keyFor(purpose)).update(text).digest('hex');
  }

  /** Encrypts with AES-256-GCM. `owner` names the record and field, so that a sealed value opens nowhere else. */
  seal(owner: string, text: string): string {
    const nonce = randomBytes(12);
    const cipher = createCipheriv('aes-256-gcm', this.keyFor('seal'), nonce).setAAD(Buffer.from(owner));
    const sealed = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
    return ['v1', ...[nonce, cipher.getAuthTag(), sealed].map((part) => part.toString('base64url'))].join('.');
  }

  open(owner: string, sealed: string): string {
    const part = (index: number): Buffer => Buffer.from(sealed.split('.')[index] ?? '', 'base64url');
    try {
      const decipher = createDecipheriv('aes-256-gcm', this.keyFor('seal'), part(1), { authTagLength: 16 });
      decipher.setAAD(Buffer.from(owner)).setAuthTag(part(2));
      return Buffer.concat([decipher.update(part(3)), decipher.final()]).toString('utf8');
    } catch {
      throw new Failure('conflict', 'A stored secret cannot be decrypted; restore SECRET_KEY, or enter it again.');
    }
  }

  private keyFor(purpose: string): Buffer {
    return Buffer.from(hkdfSync('sha256', this.secret, 'lockwarden', purpose, 32));
  }
}
