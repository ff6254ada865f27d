import adoption from './zh-cn.adoption.json'
import common from './zh-cn.json'
import servers from './zh-cn.servers.json'
import window from './zh-cn.window.json'

export default { ...common, ...servers, ...adoption, ...window }
