import type { EntityManager, EntityName, FilterQuery, FindOptions } from '@mikro-orm/postgresql';
import type { Type } from '@nestjs/common';
import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { isUUID } from 'class-validator';
import { Failure } from '../../core/model/errors.js';
import type { RecordEntity } from '../database/record.entity.js';
import { BooleanField, IntegerField, TextField } from './fields.js';

export const DEFAULT_PAGE_SIZE = 50;

export class PageQuery {
  @IntegerField({ optional: true, query: true, min: 1, max: 500, description: '50 unless given.' })
  limit?: number;

  @TextField({ optional: true, max: 2000, description: 'The `nextCursor` of the page before.' })
  cursor?: string;

  @BooleanField({ optional: true, query: true, description: 'Adds `total` to the first page.' })
  total?: boolean;
}

export interface Page<Item> {
  readonly items: Item[];
  readonly nextCursor: string | null;
  readonly total?: number;
}

/** The OpenAPI shape of a page. */
export function PageOf(item: Type): Type {
  @ApiSchema({ name: `${item.name.replace(/Dto$/, '')}PageDto` })
  class PageDto {
    @ApiProperty({ type: [item] }) items!: unknown[];
    @ApiProperty({ type: String, nullable: true }) nextCursor!: string | null;
    @ApiProperty({ required: false, description: 'How many items all pages have, if that was asked for.' })
    total?: number;
  }
  return PageDto;
}

export function encodeCursor(position: readonly unknown[]): string {
  return Buffer.from(JSON.stringify(position)).toString('base64url');
}

/** A cursor comes from the caller, so `isValid` checks every part of it. */
export function decodeCursor<Position extends unknown[]>(
  cursor: string,
  isValid: (parts: unknown[]) => parts is Position,
): Position {
  try {
    const parts: unknown = JSON.parse(Buffer.from(cursor, 'base64url').toString());
    if (Array.isArray(parts) && isValid(parts)) return parts;
  } catch {
    // The failure below covers this case too.
  }
  throw new Failure('invalid', 'cursor is not one that this list gave out.');
}

function isTimeAndId(parts: unknown[]): parts is [number, string] {
  const [time, id] = parts;
  return Number.isInteger(time) && Number(time) >= 0 && Number(time) < 1e14 && isUUID(id, 'loose');
}

/** One page of records, newest first. Records added meanwhile do not shift later pages. */
export async function newestFirst<Entity extends RecordEntity, Item>(
  em: EntityManager,
  entity: EntityName<Entity>,
  where: FilterQuery<Entity>,
  { limit = DEFAULT_PAGE_SIZE, cursor, total }: PageQuery,
  view: (record: Entity) => Item,
): Promise<Page<Item>> {
  const conditions: unknown[] = [where];
  if (cursor) {
    const [time, id] = decodeCursor(cursor, isTimeAndId);
    const createdAt = new Date(time);
    conditions.push({ createdAt: { $lte: createdAt }, $or: [{ createdAt: { $lt: createdAt } }, { id: { $lt: id } }] });
  }
  const options = { orderBy: { createdAt: 'desc', id: 'desc' }, limit: limit + 1 } as FindOptions<Entity>;
  const records: Entity[] = await em.find(entity, { $and: conditions } as never, options);
  const last = records.length > limit ? records[limit - 1] : undefined;
  return {
    items: records.slice(0, limit).map(view),
    nextCursor: last ? encodeCursor([last.createdAt.getTime(), last.id]) : null,
    ...(total && !cursor && { total: last ? await em.count(entity, where as never) : records.length }),
  };
}
