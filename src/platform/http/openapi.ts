import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { VERSION } from '../config/version.js';
import { describeDownloads } from './standard-documents.js';

export function describeApi(app: INestApplication): OpenAPIObject {
  const description = new DocumentBuilder()
    .setTitle('Lockwarden')
    .setDescription('Dependency security for npm and .NET. This is version 1 of the API, which only grows.')
    .setVersion(VERSION)
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'API key' })
    .addCookieAuth('lockwarden_session', { type: 'apiKey', description: 'Writes also send X-CSRF-Token.' })
    .build();
  // Generated clients name their methods after the operation ids, so a handler's name is part of the API.
  const operationIdFactory = (_controller: string, handler: string): string => handler;
  return describeDownloads(SwaggerModule.createDocument(app, description, { operationIdFactory }));
}
