import {
  keepPreviousData,
  useInfiniteQuery,
  type InfiniteData,
  type QueryKey,
  type UseInfiniteQueryResult,
} from '@tanstack/react-query';
import { usualPoll } from './query-client';

interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
  total?: number;
}

type FetchPage<Item> = (cursor: string | undefined) => Promise<Page<Item>>;

/** Its `data` is the items of every page loaded so far. It has a `total` if the pages are fetched with `total: true`. */
export type PagedList<Item> = UseInfiniteQueryResult<Item[] & { total?: number }>;

interface Options<Item> {
  enabled?: boolean;
  /** Milliseconds until the list is read again, or false for the usual period. */
  poll?: (items: Item[]) => number | false;
}

const itemsOf = <Item>({ pages = [] }: Partial<InfiniteData<Page<Item>>> = {}): Item[] & { total?: number } =>
  Object.assign(
    pages.flatMap((page) => page.items),
    { total: pages[0]?.total },
  );

export function usePagedList<Item>(
  queryKey: QueryKey,
  fetchPage: FetchPage<Item>,
  { enabled = true, poll }: Options<Item> = {},
): PagedList<Item> {
  return useInfiniteQuery({
    queryKey: [...queryKey, 'paged'],
    queryFn: ({ pageParam }) => fetchPage(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    select: itemsOf<Item>,
    // Sharing would copy the list without its total.
    structuralSharing: false,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => poll?.(itemsOf(state.data)) || usualPoll(state.error),
    enabled,
  });
}

/** Every item of a list, for pickers and totals. */
export async function allPages<Item>(fetchPage: FetchPage<Item>): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await fetchPage(cursor);
    items.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return items;
}
