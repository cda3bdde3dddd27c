// Which company account the settings and the environment name. A cloud's credentials alone name none.
import type { Config } from '../../config/schema';
import {
  ACCOUNT_NAMES,
  type AccountName,
  AZURE,
  type Offer,
  OFFERS,
  PROTOCOLS,
} from '../../protocol/providers';
import { type Environment, isOn, keyIn, urlIn, valueIn } from '../variables';

const serves = ({ models }: Offer, model: string | undefined): boolean =>
  model === undefined || models === undefined || models.test(model);

const isSetUp = ({ switches, urlVariable }: Offer, env: Environment): boolean =>
  switches ? isOn(env, ...switches) : valueIn(env, urlVariable) !== undefined;

export function isAccount(name: string | undefined): name is AccountName {
  return ACCOUNT_NAMES.some((it) => it === name);
}

export function offersIn(env: Environment): Offer[] {
  return OFFERS.filter((offer) => isSetUp(offer, env));
}

export function findOffer(config: Config, env: Environment): Offer | undefined {
  const { provider, model, baseUrl } = config;
  if (isAccount(provider)) return offerOf(provider, model, env);
  if (provider !== undefined) return undefined;
  if (baseUrl !== undefined) return offerAt(new URL(baseUrl), model, env);
  return offersIn(env).find((offer) => serves(offer, model) && (offer.switches ?? !hasOwnServer(model, env)));
}

function offerOf(account: AccountName, model: string | undefined, env: Environment): Offer | undefined {
  const all = OFFERS.filter((offer) => offer.account === account);
  const fitting = all.filter((offer) => serves(offer, model));
  const hasProject = ({ projectVariables = [] }: Offer): boolean =>
    valueIn(env, ...projectVariables.slice(0, 1)) !== undefined;
  return fitting.find((offer) => isSetUp(offer, env)) ?? fitting.find(hasProject) ?? fitting[0] ?? all.at(-1);
}

/** Someone else's server never gets a cloud's credentials unasked. */
function offerAt(
  { hostname, pathname }: URL,
  model: string | undefined,
  env: Environment,
): Offer | undefined {
  const offer = OFFERS.find(({ hosts }) => hosts.test(hostname));
  // Under such a path a cloud speaks a vendor's protocol as it is, and takes that vendor's key.
  const isPlain = /\/(openai\/.|openapi|anthropic)/.test(pathname);
  const hasAzureKey =
    offer === AZURE && !pathname.includes('/deployments/') && valueIn(env, ...AZURE.keyVariables);
  if (!offer || (isPlain && !hasAzureKey)) return undefined;
  return offerOf(offer.account, model, env);
}

/** Azure's variables have no switch, and may be there for the project's sake, so they yield to a vendor's own. */
function hasOwnServer(model: string | undefined, env: Environment): boolean {
  const protocols = Object.values(PROTOCOLS);
  const vendor = protocols.find(({ models }) => models?.test(model ?? ''));
  if (vendor && vendor !== PROTOCOLS.openai) return true;
  return protocols.some(({ keyVariable, urlVariable, local }) => {
    if (valueIn(env, urlVariable)) return !local || (model !== undefined && !vendor);
    return valueIn(env, keyVariable) && (model === undefined || keyVariable === PROTOCOLS.openai.keyVariable);
  });
}

/** `baseUrl` is empty where the cloud's own follows from the region. */
export function settingsOf(
  offer: Offer,
  config: Pick<Config, 'model' | 'baseUrl'>,
  env: Environment,
): { model: string | undefined; baseUrl: string; apiKey: string | undefined } {
  const { urlVariable, keyVariables, modelVariables, defaultModel, projectVariables = [] } = offer;
  // Claude Code also takes aliases such as `opus` there, and a suffix that asks for the long window.
  const preferred = modelVariables
    .map((variable) => valueIn(env, variable)?.replace(/\[1m\]$/i, ''))
    .find((name) => name !== undefined && serves(offer, name));
  // Google's key is often there for other services, and its SDK lets a project win.
  const ignoresKey = valueIn(env, ...projectVariables) !== undefined;
  return {
    model: config.model ?? preferred ?? defaultModel,
    baseUrl: config.baseUrl ?? urlIn(env, urlVariable) ?? '',
    apiKey: ignoresKey ? undefined : keyVariables.map((variable) => keyIn(env, variable)).find(Boolean),
  };
}
