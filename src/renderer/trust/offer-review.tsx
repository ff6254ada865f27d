import type { PluginStatus } from '#shared/plugins.ts'
import { listOf, t } from '../i18n/translate.ts'
import { useNavigation } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { isDialogOpen } from '../widgets/dialog.tsx'
import { toast } from '../widgets/toasts.tsx'
import { showReviews } from './reviews-dialog.tsx'

/** Goes on from an install in the Marketplace to its review, unless the user has turned to something else meanwhile. */
export function offerReview(installed: readonly PluginStatus[]): void {
  if (installed.length === 0) return
  const isTyping = document.activeElement?.matches('input:not([type=checkbox]), textarea')
  if (useNavigation.getState().screen === 'marketplace' && !isDialogOpen() && !isTyping)
    return showReviews(installed)
  toast({
    tone: 'quiet',
    message: t('Installed {list}.', { list: listOf(installed.map(({ name }) => name)) }),
    children: (
      <Button small onClick={() => showReviews(installed)}>
        {t('Review and trust')}
      </Button>
    ),
  })
}
