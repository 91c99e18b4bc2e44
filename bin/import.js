'use strict';

// V8 cannot keep `import()` working in a script restored from its code cache, so the bundle's imports come here.
module.exports = (specifier, options) => import(specifier, options);
