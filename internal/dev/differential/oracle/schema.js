// @ts-check
import { Ajv } from "ajv";
import { serve } from "./serve.js";

/** @typedef {{schema: import("ajv").AnySchema, values: unknown[], useDefaults: boolean}} Question */

/** @param {boolean} useDefaults */
const newAjv = (useDefaults) =>
  new Ajv({ strict: true, allErrors: true, addUsedSchema: false, validateFormats: false, useDefaults });

const plain = newAjv(false);
const filling = newAjv(true);

/** @param {import("ajv").ErrorObject} error */
const toIssue = ({ instancePath, schemaPath, keyword, params, message }) =>
  ({ instancePath, schemaPath, keyword, params, message });

serve((/** @type {Question} */ { schema, values, useDefaults }) => {
  const shared = useDefaults ? filling : plain;
  // An instance remembers each $id that it meets, which would affect later schemas.
  const ajv = JSON.stringify(schema).includes('"$id"') ? newAjv(useDefaults) : shared;
  const validate = ajv.compile(schema);
  const lines = values.map((value) => {
    const issues = validate(value) ? [] : (validate.errors ?? []).map(toIssue);
    return JSON.stringify([value, issues]);
  });
  return lines.join("\n");
});
