import apps from './zh-cn.apps.json'
import comfort from './zh-cn.comfort.json'
import fixes from './zh-cn.fixes.json'
import common from './zh-cn.json'
import packages from './zh-cn.packages.json'
import profiles from './zh-cn.profiles.json'

export default { ...common, ...fixes, ...packages, ...profiles, ...apps, ...comfort }
