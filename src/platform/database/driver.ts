import { PostgreSqlDriver, PostgreSqlPlatform } from '@mikro-orm/postgresql';

/**
 * The ORM writes parameters into the SQL, and escapes a string one character at a time. For the megabytes of JSON in a
 * bulk insert, that takes seconds of garbage collection and hundreds of megabytes. This gives the same literal.
 */
export class Platform extends PostgreSqlPlatform {
  override escape(value: unknown): string {
    if (typeof value !== 'string') return super.escape(value);
    return `${value.includes('\\') ? ' E' : ''}'${value.replace(/['\\]/g, '$&$&')}'`;
  }
}

export class Driver extends PostgreSqlDriver {
  protected override readonly platform = new Platform();
}
