import express, { type Request, type Response } from 'express';
import { Failure } from '../../core/model/errors.js';
import { declaredLength, SMALL_BODY_BYTES } from '../load/body-admission.js';

/** A caller that has stalled gives up its room. */
const STALL_MS = 30_000;

export function tooLarge(limit: number): Failure {
  return new Failure('too-large', `The request body is over this route's limit of ${limit / 1024 / 1024} MB.`);
}

export function readBody(request: Request, response: Response, limit: number): Promise<Buffer> {
  const length = declaredLength(request);
  if (length !== undefined && length <= SMALL_BODY_BYTES) return readExactly(request, length);
  request.socket.setTimeout(STALL_MS);
  const reading = length === undefined ? readAny(request, response, limit) : readExactly(request, length);
  return reading.finally(() => response.socket?.setTimeout(0));
}

/** Also when the caller hangs up or stops reading. A pipelined response is not told of that, so the socket is asked. */
export function onceAnswered({ socket }: Request, response: Response, then: () => void): void {
  if (response.closed || socket.destroyed) return then();
  const finish = (): void => {
    socket.off('close', finish);
    then();
  };
  socket.setTimeout(STALL_MS).once('close', finish);
  response.once('close', finish);
}

function readAny(request: Request, response: Response, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (request.destroyed) return reject(cutOff());
    express.raw({ limit, type: () => true })(request, response, (error?: Error & { status?: number }) => {
      if (error) reject(error.status === 413 ? tooLarge(limit) : error);
      else resolve((request.body as Buffer | undefined) ?? Buffer.alloc(0));
    });
  });
}

/** The library would hold the body twice: as chunks, and joined. */
function readExactly(request: Request, length: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (request.destroyed) return reject(cutOff());
    const bytes = Buffer.allocUnsafe(length);
    let filled = 0;
    const fill = (chunk: Buffer): void => void (filled += chunk.copy(bytes, filled));
    const finish = (): void => {
      request.off('data', fill).off('end', finish).off('close', finish);
      if (filled === length) resolve(bytes);
      else reject(cutOff());
    };
    request.on('data', fill).on('end', finish).on('close', finish);
  });
}

function cutOff(): Failure {
  return new Failure('invalid', 'The request ended before all of its body had arrived.');
}
