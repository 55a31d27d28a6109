import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import compression from 'compression';
import express, { Router, type RequestHandler } from 'express';

const BUILT = fileURLToPath(new URL('../../../dashboard', import.meta.url));

/** A missing script, or a scanner's guess at `/.env`, must get 404 and not the page. */
const NAMES_A_FILE = /^\/assets\/|\/\.|\.[a-z]\w*$/i;

/** Serves the built dashboard outside `/api`. What it does not answer goes on to the API's 404. */
export function dashboard(): Router {
  return Router()
    .use('/api', (_request, _response, next) => next('router'))
    .use(compression())
    .use('/assets', express.static(join(BUILT, 'assets'), { immutable: true, maxAge: '1y', redirect: false }))
    .use(express.static(BUILT, { index: false, redirect: false }))
    .use(page);
}

/** Routing happens in the browser, so every page's URL is answered with the same document. */
const page: RequestHandler = (request, response, next) => {
  const navigates = ['GET', 'HEAD'].includes(request.method) && request.accepts('html');
  if (!navigates || NAMES_A_FILE.test(request.path)) return next();
  response.vary('Accept');
  const options = { root: BUILT, acceptRanges: false, headers: { 'Cache-Control': 'no-cache' } };
  response.sendFile('index.html', options, (error) => {
    if (error && !response.headersSent) next();
  });
};
