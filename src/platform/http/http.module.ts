import { Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR, APP_PIPE } from '@nestjs/core';
import { ThrottlerModule } from '@nestjs/throttler';
import { AccessGuard } from '../access/access.guard.js';
import { Authenticator } from '../access/principal.js';
import { Settings } from '../config/settings.js';
import { RateLimiter } from '../rate-limits/rate-limiter.js';
import { BodyInterceptor } from './body.interceptor.js';
import { ErrorFilter, ErrorInterceptor, ErrorMapper } from './error-handlers.js';
import { RateLimitGuard, rateLimitOptions } from './rate-limit.js';
import { validationPipe } from './validation.js';

/** Every request passes through these guards, interceptors and pipes, in the order listed. */
@Module({
  imports: [
    ThrottlerModule.forRootAsync({ inject: [Settings, Authenticator, RateLimiter], useFactory: rateLimitOptions }),
  ],
  providers: [
    ErrorMapper,
    ErrorFilter,
    { provide: APP_GUARD, useClass: RateLimitGuard },
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_INTERCEPTOR, useClass: ErrorInterceptor },
    { provide: APP_INTERCEPTOR, useClass: BodyInterceptor },
    { provide: APP_PIPE, useFactory: validationPipe },
    { provide: APP_FILTER, useExisting: ErrorFilter },
  ],
})
export class HttpModule {}
