import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { AppModule } from './app.module.js';
import { FirstStart, type FirstCredentials } from './modules/auth/first-start.js';
import type { Settings } from './platform/config/settings.js';
import { Database } from './platform/database/database.js';
import { configureHttp } from './platform/http/configure-http.js';
import { Listener } from './platform/http/listener.js';
import type { Log } from './platform/logging/log.js';
import { secretOfData } from './platform/secrets/secret-of-data.js';
import { whenRotated } from './platform/secrets/stale-secret.js';
import { SCHEMA } from './schema.js';

export interface RunningService {
  /** Undefined for a worker that does not listen. */
  readonly url: string | undefined;
  /** Given by the one start that made them. */
  readonly credentials: FirstCredentials | undefined;
  /** Settles if the embedded database dies or the secret key is rotated, which only a restart mends. */
  readonly broken: Promise<Error>;
  /** Finishes the requests and jobs under way, then closes everything. */
  stop(): Promise<void>;
}

export async function startService(settings: Settings, log: Log): Promise<RunningService> {
  const database = await Database.open(settings, SCHEMA, log);
  let app: NestExpressApplication | undefined;
  let listener: Listener | undefined;
  const stopping = new AbortController();
  const stop = async (): Promise<void> => {
    stopping.abort();
    await listener?.drain();
    await app?.close();
    await database.close();
  };

  try {
    const secret = await secretOfData(database.system(), settings);
    app = await NestFactory.create<NestExpressApplication>(AppModule.on({ settings, log, database, secret }), {
      logger: log.forNest(),
      bodyParser: false,
      abortOnError: false,
    });
    configureHttp(app);
    await app.init();
    await database.embedded?.admitCommands().catch((error: unknown) => {
      log.warn({ err: error }, 'The control socket cannot be opened, so commands need the service stopped');
    });
    // The port is taken first: a start that fails on it must not use up credentials that are shown only once.
    const handler = app.getHttpAdapter().getInstance();
    if (settings.port !== undefined) listener = await Listener.open(handler, settings.host, settings.port);
    const credentials = await app.get(FirstStart).run();
    listener?.admit();
    const broken = database.embedded
      ? new Promise<Error>((resolve) => database.embedded?.onFailure(resolve))
      : whenRotated(database, secret, stopping.signal);
    return { url: listener?.url, credentials, broken, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
