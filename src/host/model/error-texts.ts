// Servers share no error codes, so the cause of a refusal is read from their words.

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'i');
}

export const OVERFLOW: RegExp = anyOf(
  /(prompt|input) (is )?too long/,
  /exceed(s|ed)? .{0,40}(context (size|window|length|limit)|model token limit|(allowed input|max) length)/,
  /(context window|input token count).{0,20} exceeds/,
  /maximum (context|model|prompt) length/,
  /context.(length|size).(has been )?exceeded/,
  /(longer|greater) than the (model's )?context length/,
  /context length of only|reached context length|>= n_ctx/,
  /too large for model with|reduce the length of the messages|range of input length/,
  /too many (input )?tokens(?!,? (please wait|per))/,
);

/** Limits on a whole request other than its tokens, which a shorter history meets too. */
export const TOO_MUCH: RegExp =
  /document_text_limit_exceeded|request_json_values_limit_exceeded|too much media|maximum of \d+ (PDF pages|images)/i;

/** A tool's schema may have a field called `image`. */
export const MEDIA: RegExp =
  /^(?!.*(schema|properties)).*(\b(images?|image_url|pdf|multimodal)\b|content must be a string)/i;

export const STALE_REASONING: RegExp = anyOf(
  /bound to a different conversation|thinking.{0,60}signature|signature.{0,60}thinking|thinking`? block/,
  /thought.signature/,
  /encrypted.content|'rs_\w+'/,
);

export const CACHE_FEATURES: RegExp =
  /defer_?loading|tool_reference|claw_unused|anthropic.beta|beta (flag|header)|messages\W+\d+\W+(output_config|role)|role\b.{0,40}system|system\W+role/i;

/** These come with a 429, but no short wait mends them. */
export const OUT_OF_QUOTA: RegExp =
  /spend_limit_reached|insufficient_quota|exceeded_current_quota|used all available credits|limit: 0\b|"quotaId":\s*"\w*PerDay/i;

/** One request alone is more than the account may send in a minute. Groq says so with the status of an overflow. */
export const OVER_RATE_LIMIT: RegExp = /request too large for.*per min/i;

/** The account may not use this model. The Claude API, Bedrock and Vertex each have their own words and status for it. */
export const CLOSED_MODEL: RegExp = anyOf(
  /data.(retention|sharing)/,
  /\bmodel\b.{0,60}(invalid|not |n't )/,
  /access to (the |this )?model|not available for this account|does not support tools/,
);

const MIN_WINDOW = 2000;
const WINDOW = [
  /(?:> |while limit is |n_ctx(?:":| \())(\d+)/,
  /(?:length|size|window) (?:is |of (?:only )?|\()(\d+)/i,
  /(?:tokens allowed|token limit:) \(?(\d+)/,
];

/** The window that an overflow names. A smaller number is not a count of tokens, but for example the 128 of "128k". */
export function windowIn(details: string): number | undefined {
  const plain = details.replaceAll(/(?<=\d),(?=\d{3}\b)/g, '');
  return WINDOW.map((pattern) => Number(pattern.exec(plain)?.[1])).find((size) => size >= MIN_WINDOW);
}
