import { Global, Module } from '@nestjs/common';
import { Authenticator } from '../../platform/access/principal.js';
import { ActivityController } from './activity.controller.js';
import { FirstStart } from './first-start.js';
import { ApiKeysController } from './keys/api-keys.controller.js';
import { ApiKeys } from './keys/api-keys.service.js';
import { MembersController } from './people/members.controller.js';
import { Members } from './people/members.service.js';
import { OrganizationsController } from './people/organizations.controller.js';
import { RequestAuthenticator } from './request-authenticator.js';
import { DeviceCookie } from './sessions/device-cookie.js';
import { IdentityController } from './sessions/identity.controller.js';
import { PasswordCheck } from './sessions/password-check.js';
import { SessionCookie } from './sessions/session-cookie.js';
import { Sessions } from './sessions/sessions.service.js';

/** Global, so that the platform's guards find the Authenticator without importing this module. */
@Global()
@Module({
  controllers: [IdentityController, ApiKeysController, MembersController, OrganizationsController, ActivityController],
  providers: [
    ApiKeys,
    Members,
    Sessions,
    SessionCookie,
    DeviceCookie,
    PasswordCheck,
    FirstStart,
    { provide: Authenticator, useClass: RequestAuthenticator },
  ],
  exports: [Authenticator],
})
export class AuthModule {}
