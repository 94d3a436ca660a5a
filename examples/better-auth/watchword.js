// A Better Auth plugin that puts Watchword's check between the password and the second factor.
// It works on the sign-in that `twoFactor()` holds open, so if it fails the factor is still due.

import { createAuthEndpoint, createAuthMiddleware } from "better-auth/api";
import { expireCookie, setSessionCookie } from "better-auth/cookies";

/** An owner may mistype a code, so only this many wrong ones count as a failed factor. */
const WRONG_CODES = 3;

/**
 * @param {import("watchword-client").Watchword} client
 * @param {{factorPage: string, homePage: string, language?: string}} options
 */
export function watchword(client, { factorPage, homePage, language }) {
  const start = createAuthEndpoint("/watchword/start", { method: "GET" }, async (ctx) => {
    const signIn = await openSignIn(ctx);
    if (!signIn) throw ctx.redirect(homePage);
    if (await note(ctx).read()) throw ctx.redirect(factorPage); // One check for each sign-in.
    const return_url = `${ctx.context.baseURL}/watchword/finish`;
    const check = await client.createCheck(signIn.value, { return_url, language });
    if (!check) throw ctx.redirect(factorPage);
    await note(ctx).create({ user: signIn.value, check: check.id }, signIn.expiresAt);
    throw ctx.redirect(check.url);
  });

  const finish = createAuthEndpoint("/watchword/finish", { method: "GET" }, async (ctx) => {
    const [signIn, noted] = [await openSignIn(ctx), await note(ctx).read()];
    if (!signIn || !noted) throw ctx.redirect(homePage);
    // This sign-in's own check, whichever one the address names.
    const result = await client.checkResult(noted.check, ctx.query?.code);
    if (result.accepted && (await letIn(ctx, signIn))) throw ctx.redirect(homePage);
    if (result.id) await note(ctx).update({ ...noted, verification: result.id, wrongCodes: 0 });
    throw ctx.redirect(factorPage);
  });

  const reportOutcome = createAuthMiddleware(async (ctx) => {
    const noted = await note(ctx).read();
    if (!noted?.verification) return;
    // A right code may also be that of another account, which this browser is signed in to.
    const genuine = ctx.context.newSession?.user.id === noted.user;
    if (!genuine && ++noted.wrongCodes < WRONG_CODES) return void (await note(ctx).update(noted));
    await note(ctx).update({ ...noted, verification: null });
    await client
      .reportOutcome(noted.verification, { genuine })
      .catch((error) => ctx.context.logger.warn(`Watchword got no outcome: ${error.message}`));
  });

  const verifiesFactor = (ctx) => Boolean(ctx.path?.startsWith("/two-factor/verify-"));
  return {
    id: "watchword",
    endpoints: { watchwordStart: start, watchwordFinish: finish },
    hooks: { after: [{ matcher: verifiesFactor, handler: reportOutcome }] },
  };
}

const signInCookie = (ctx) => ctx.context.createAuthCookie("two_factor");
const signInId = (ctx) => ctx.getSignedCookie(signInCookie(ctx).name, ctx.context.secret);

/** The sign-in whose password has matched, if it is still open. Its `value` is the user's id. */
async function openSignIn(ctx) {
  const id = await signInId(ctx);
  const found = id && (await ctx.context.internalAdapter.findVerificationValue(id));
  return found && new Date(found.expiresAt) > new Date() ? found : null;
}

/** What we know of this browser's sign-in. It is kept on the server, and expires with it. */
function note(ctx) {
  const store = ctx.context.internalAdapter;
  const name = async () => `watchword-${await signInId(ctx)}`;
  return {
    read: async () => JSON.parse((await store.findVerificationValue(await name()))?.value ?? null),
    create: async (value, expiresAt) =>
      store.createVerificationValue({
        identifier: await name(),
        value: JSON.stringify(value),
        expiresAt,
      }),
    update: async (value) =>
      store.updateVerificationByIdentifier(await name(), { value: JSON.stringify(value) }),
  };
}

/** Ends the sign-in as a right code would, unless Better Auth has locked the account's codes. */
async function letIn(ctx, signIn) {
  const { adapter, internalAdapter: store, authCookies, secret } = ctx.context;
  const where = [{ field: "userId", value: signIn.value }];
  const factor = await adapter.findOne({ model: "twoFactor", where });
  if (new Date(factor?.lockedUntil ?? 0) > new Date()) return false;
  if (!(await store.consumeVerificationValue(await signInId(ctx)))) return false;
  const forget = await ctx.getSignedCookie(authCookies.dontRememberToken.name, secret);
  const session = await store.createSession(signIn.value, Boolean(forget));
  await setSessionCookie(ctx, { session, user: await store.findUserById(signIn.value) });
  expireCookie(ctx, signInCookie(ctx));
  return true;
}
