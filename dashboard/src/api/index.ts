export { useAction } from './action';
export { api, download, saveFile, unwrap, type Schemas } from './client';
export { ApiError } from './error';
export { allPages, usePagedList, type PagedList } from './paging';
export { useCan, useIdentity, type Scope } from './session';
