import { isIPv6 } from 'node:net';
import { Injectable } from '@nestjs/common';
import { Settings } from '../config/settings.js';

/** Builds the URLs of dashboard pages for events and API responses. */
@Injectable()
export class Links {
  private readonly base: string;

  constructor({ baseUrl, host, port = 3000 }: Settings) {
    this.base = baseUrl ?? `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  }

  project(id: string): string {
    return `${this.base}/projects/${id}`;
  }

  pentestRun(id: string): string {
    return `${this.base}/pentest/runs/${id}`;
  }
}
